//! The measures, against values worked by hand.
