//! What the fuzz targets share.

/// Waking other threads would take most of the time.
pub fn one_thread() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread();
    pool.build_global().unwrap();
}
