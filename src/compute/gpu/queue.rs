//! Dispatches in order, in short submissions, and checks that the device really ran them.

use std::ops::Range;
use std::time::{Duration, Instant};

use bytemuck::Pod;

use super::kernel::buffer_slot;
use super::table::new_buffer;
use super::{Element, Gpu, Kernel, Shape, Table};
use crate::error::Result;

/// Each dispatch's `Frame` (see `shaders/frame.wgsl`) takes this much of the uniform buffer.
const FRAME_BYTES: usize = 256;
const MOST_DISPATCHES: usize = 1024;
/// Operating systems reset a GPU that is busy with one submission for about two seconds.
const SUBMISSION_TIME: Duration = Duration::from_millis(50);
/// One workgroup in this many reports that it finished; all would queue up at one counter.
const REPORTING_GROUPS: u32 = 16;

pub struct Queue<'a> {
    gpu: &'a Gpu,
    frames: wgpu::Buffer,
    /// Finished workgroups, and whether a loop was cut short.
    status: Table,
    binding: wgpu::BindGroup,
    recorded: Vec<(Kernel, [u32; 2])>,
    recorded_frames: Vec<u8>,
    recorded_cost: u64,
    /// The cost that is thought to take [`SUBMISSION_TIME`].
    budget: u64,
    running: Option<Submission>,
    /// The caller's count of its work: as recorded, and as finished on the device.
    recorded_units: u64,
    finished_units: u64,
    last_finish: Instant,
    expected_reports: u32,
}

struct Submission {
    index: Option<wgpu::SubmissionIndex>,
    cost: u64,
    units: u64,
}

impl<'a> Queue<'a> {
    /// No dispatch should cost more than this, in multiply-adds or the like: a small GPU takes
    /// a tenth of a second for it.
    pub const MOST_COST: u64 = 1 << 32;

    pub fn new(gpu: &'a Gpu) -> Result<Self> {
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let frames = new_buffer(gpu, MOST_DISPATCHES * FRAME_BYTES, usage)?;
        let status = Table::zeroed(gpu, Shape::new(1, 2, Element::Word))?;
        let frame = wgpu::BufferBinding {
            buffer: &frames,
            offset: 0,
            size: wgpu::BufferSize::new(FRAME_BYTES as u64),
        };
        let binding = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &frame_layout(gpu),
            entries: &[
                wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::Buffer(frame) },
                wgpu::BindGroupEntry { binding: 1, resource: status.shards[0].as_entire_binding() },
            ],
        });
        Ok(Self {
            gpu,
            frames,
            status,
            binding,
            recorded: Vec::new(),
            recorded_frames: Vec::new(),
            recorded_cost: 0,
            budget: Self::MOST_COST / 64,
            running: None,
            recorded_units: 0,
            finished_units: 0,
            last_finish: Instant::now(),
            expected_reports: 0,
        })
    }

    /// Runs `groups` workgroups of a kernel, after all earlier dispatches.
    pub fn dispatch(
        &mut self,
        kernel: &Kernel,
        parameters: &impl Pod,
        groups: u32,
        cost: u64,
    ) -> Result<()> {
        if self.recorded_cost >= self.budget && cost > 0 || self.recorded.len() == MOST_DISPATCHES {
            self.submit()?;
        }
        let height = groups.div_ceil(self.gpu.tuning.dispatch_width).max(1);
        let width = groups.div_ceil(height);
        self.recorded.push((kernel.clone(), [width, height]));
        self.recorded_frames.extend(bytemuck::bytes_of(&[groups, width, 3, REPORTING_GROUPS]));
        self.recorded_frames.extend(bytemuck::bytes_of(parameters));
        self.recorded_frames.resize(self.recorded.len() * FRAME_BYTES, 0);
        self.recorded_cost += cost;
        self.expected_reports =
            self.expected_reports.wrapping_add(groups.div_ceil(REPORTING_GROUPS));
        Ok(())
    }

    /// Runs a kernel on `items` of so much cost each, in dispatches that are short enough. `part`
    /// gives the parameters and the number of workgroups for a range of them.
    pub fn dispatch_in_parts<P: Pod>(
        &mut self,
        kernel: &Kernel,
        items: u32,
        item_cost: u64,
        part: impl Fn(Range<u32>) -> (P, u32),
    ) -> Result<()> {
        let size = (Self::MOST_COST / item_cost.max(256)).max(1) as u32;
        (0..items).step_by(size as usize).try_for_each(|first| {
            let range = first..items.min(first + size);
            let (cost, (parameters, groups)) = (range.len() as u64 * item_cost, part(range));
            self.dispatch(kernel, &parameters, groups, cost)
        })
    }

    /// Counts `units` of work as dispatched, and returns how many the device has finished.
    pub fn count(&mut self, units: u64) -> u64 {
        self.recorded_units += units;
        self.finished_units
    }

    /// Submits what is recorded, then waits for the submission before it, so two are in flight.
    fn submit(&mut self) -> Result<()> {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for (number, (kernel, [width, height])) in self.recorded.drain(..).enumerate() {
            pass.set_pipeline(&kernel.pipeline);
            pass.set_bind_group(0, &self.binding, &[(number * FRAME_BYTES) as u32]);
            pass.set_bind_group(1, &kernel.tables, &[]);
            pass.dispatch_workgroups(width, height, 1);
        }
        drop(pass);
        self.gpu.queue.write_buffer(&self.frames, 0, &self.recorded_frames);
        self.recorded_frames.clear();
        let index = self.gpu.queue.submit([encoder.finish()]);
        let cost = std::mem::take(&mut self.recorded_cost);
        let submission = Submission { index, cost, units: self.recorded_units };
        if let Some(Submission { index, cost, units }) = self.running.replace(submission) {
            self.gpu.wait(index)?;
            self.finished_units = units;
            let taken = std::mem::replace(&mut self.last_finish, Instant::now()).elapsed();
            let fitting = cost as f64 * SUBMISSION_TIME.as_secs_f64() / taken.as_secs_f64();
            self.budget = (fitting as u64).clamp(1, 2 * self.budget);
        }
        self.gpu.check()
    }

    /// Waits for everything. Drivers can drop work, or cut loops short, without any error.
    pub fn finish(mut self) -> Result<()> {
        self.submit()?;
        match self.status.read::<u32>(self.gpu, 1, 2)?[..] {
            [reports, 0] if reports == self.expected_reports => Ok(()),
            [_, 0] => Err(self.gpu.error("did not run all the work that it was given")),
            _ => Err(self.gpu.error("cut a shader's loops short")),
        }
    }
}

pub(super) fn frame_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
    gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &[
            buffer_slot(0, wgpu::BufferBindingType::Uniform),
            buffer_slot(1, wgpu::BufferBindingType::Storage { read_only: false }),
        ],
    })
}
