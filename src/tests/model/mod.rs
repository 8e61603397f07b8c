//! Methods, profiles and saved models.
