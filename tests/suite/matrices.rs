//! MatrixMarket, .npz and .npy, as graphs and as features.
