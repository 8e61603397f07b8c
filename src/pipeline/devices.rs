//! Which device a run's work goes to.

use super::Run;
use crate::compute::Backend;
use crate::compute::gpu::Adapter;
use crate::device::{Device, DeviceChoice};
use crate::embed::check::Verdict;
use crate::error::{Error, ErrorKind, Result};

/// Compares a little of a job's work on a back end with the reference, and reports each verdict.
pub(super) type Check<'c> = &'c dyn Fn(Backend<'_>, &mut dyn FnMut(Verdict)) -> Result<()>;

impl Run<'_> {
    /// Settles the device. Under `auto`, that is the adapter that `find` gives, if it passes the `check`.
    pub(super) fn choose_device(
        &mut self,
        find: impl FnOnce() -> Option<Adapter>,
        check: Check<'_>,
    ) -> Result<()> {
        let wants_gpu = self.device_follows_size && !matches!(self.device, Device::Gpu(_));
        if let Some(adapter) = wants_gpu.then(find).flatten() {
            match self.settings.device.gpu(adapter) {
                Ok(device) => self.device = device,
                Err(error) => self.hand_to_cpu(&error)?,
            }
        }
        if self.may_fall_back() {
            let mut verdicts = Vec::new();
            let checked = check(self.device.backend(), &mut |verdict| verdicts.push(verdict));
            let name = self.device.record().name;
            let passed = verdicts.iter().try_for_each(|verdict| verdict.require(&name));
            passed.and(checked).or_else(|error| self.hand_to_cpu(&error))?;
        }
        Ok(())
    }

    /// Runs `work` on the chosen device. Under `auto`, the CPU takes over from a GPU that fails.
    pub(super) fn on_device<T>(&mut self, work: impl Fn(&Device) -> Result<T>) -> Result<T> {
        match work(&self.device) {
            Err(error) if self.may_fall_back() && error.kind() == ErrorKind::Device => {
                self.hand_to_cpu(&error)?;
                work(&self.device)
            }
            result => result,
        }
    }

    /// The same, and says where.
    pub(super) fn train_on_device<T>(&mut self, work: impl Fn(&Device) -> Result<T>) -> Result<T> {
        let observer = self.observer;
        self.on_device(|device| {
            let record = device.record();
            observer.note(format!("training on {}: {}", record.kind, record.name));
            work(device)
        })
    }

    fn may_fall_back(&self) -> bool {
        self.settings.device.device == DeviceChoice::Auto && matches!(self.device, Device::Gpu(_))
    }

    /// For the rest of the run.
    fn hand_to_cpu(&mut self, error: &Error) -> Result<()> {
        self.observer.note(format!("{}, so the CPU takes over", error.problem()));
        (self.device, self.device_follows_size) = (self.settings.device.cpu()?, false);
        Ok(())
    }
}
