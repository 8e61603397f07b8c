//! Scratch space that tasks hand on to each other. rayon's `map_init` would make it anew for each
//! piece of the work, which costs more than the work where it is as large as the graph.

use std::sync::Mutex;

pub struct Pool<S, Make> {
    idle: Mutex<Vec<S>>,
    make: Make,
}

impl<S, Make: Fn() -> S> Pool<S, Make> {
    pub fn new(make: Make) -> Self {
        Self { idle: Mutex::default(), make }
    }

    /// `work` must leave the scratch space as it found it.
    pub fn with<T>(&self, work: impl FnOnce(&mut S) -> T) -> T {
        let idle = || self.idle.lock().expect("nothing panics under this lock");
        let taken = idle().pop();
        let mut scratch = taken.unwrap_or_else(&self.make);
        let result = work(&mut scratch);
        idle().push(scratch);
        result
    }
}
