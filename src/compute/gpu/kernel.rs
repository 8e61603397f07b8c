//! Puts a shader together from files, constants and tables, and compiles it.

use super::queue::frame_layout;
use super::unroll::unroll;
use super::{Gpu, Table};
use crate::error::Result;

/// What a shader may do to a table `t`. Each function takes a row and an index within it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// `t_load`
    Read,
    /// `t_load` and `t_store`
    Write,
    /// `t_add`, which returns the earlier value, and `t_store`, from many invocations at once.
    Atomic,
}

/// A shader's source, with an entry point `main`, and what it is bound to. It must declare a
/// struct `Parameters`, and may use all of `shaders/frame.wgsl`.
pub struct Program<'a> {
    name: &'static str,
    source: String,
    constants: Vec<(String, u32)>,
    buffers: Vec<(&'a wgpu::Buffer, Access)>,
}

/// A compiled shader, and the layout of its tables.
pub(super) type Pipeline = (wgpu::ComputePipeline, wgpu::BindGroupLayout);

#[derive(Clone, Debug)]
pub struct Kernel {
    pub(super) pipeline: wgpu::ComputePipeline,
    pub(super) tables: wgpu::BindGroup,
}

impl<'a> Program<'a> {
    pub fn new(name: &'static str, source: &str) -> Self {
        let frame = include_str!("../../../shaders/frame.wgsl");
        Self {
            name,
            source: format!("{frame}\n{source}\n"),
            constants: Vec::new(),
            buffers: Vec::new(),
        }
    }

    #[must_use]
    pub fn include(mut self, source: &str) -> Self {
        self.source += source;
        self
    }

    /// Adds `SUM_LANES`, at least 4, and `Team` and `sum_over_lanes` in the device's best form.
    #[must_use]
    pub fn with_sums(self, gpu: &Gpu, lanes: u32) -> Self {
        let sums = match gpu.tuning.subgroups {
            true => include_str!("../../../shaders/sum_subgroup.wgsl"),
            false => include_str!("../../../shaders/sum_core.wgsl"),
        };
        self.include(include_str!("../../../shaders/sum_workgroup.wgsl"))
            .include(sums)
            .constants(&[("SUM_LANES", lanes)])
    }

    #[must_use]
    pub fn constants(mut self, constants: &[(&str, u32)]) -> Self {
        for (name, value) in constants {
            self.source += &format!("const {name} = {value}u;\n");
            self.constants.push((name.to_string(), *value));
        }
        self
    }

    /// Binds a table's shards, and adds functions that choose among them by row.
    #[must_use]
    pub fn bind(mut self, name: &str, table: &'a Table, access: Access) -> Self {
        let element = table.shape.element.wgsl();
        let load = ("load", "return CELL;");
        let (mode, cell, functions) = match access {
            Access::Read => ("read", element.to_owned(), vec![load]),
            Access::Write => {
                ("read_write", element.to_owned(), vec![load, ("store", "CELL = value;")])
            }
            Access::Atomic => {
                let functions = vec![
                    ("add", "return atomicAdd(&CELL, value);"),
                    ("store", "atomicStore(&CELL, value);"),
                ];
                ("read_write", format!("atomic<{element}>"), functions)
            }
        };
        for (shard, buffer) in table.shards.iter().enumerate() {
            let binding = self.buffers.len();
            self.source += &format!(
                "@group(1) @binding({binding}) var<storage, {mode}> {name}_{shard}: array<{cell}>;\n"
            );
            self.buffers.push((buffer, access));
        }
        let (width, rows, last) = (table.shape.width, table.shard_rows, table.shards.len() - 1);
        for (function, statement) in functions {
            let on_shard =
                |shard: usize| statement.replace("CELL", &format!("{name}_{shard}[index]"));
            let body = if last == 0 {
                format!("let index = row * {width}u + at; {}", on_shard(0))
            } else {
                let cases: String = (0..last)
                    .map(|shard| format!("case {shard}u {{ {} }} ", on_shard(shard)))
                    .collect();
                let (mask, shift, default) = (rows - 1, rows.ilog2(), on_shard(last));
                format!(
                    "let index = (row & {mask}u) * {width}u + at; switch row >> {shift}u {{ {cases}default {{ {default} }} }}"
                )
            };
            let signature = match function {
                "load" => format!("(row: u32, at: u32) -> {element}"),
                "add" => format!("(row: u32, at: u32, value: {element}) -> {element}"),
                _ => format!("(row: u32, at: u32, value: {element})"),
            };
            self.source += &format!("fn {name}_{function}{signature} {{ {body} }}\n");
        }
        self
    }

    pub fn compile(self, gpu: &Gpu) -> Result<Kernel> {
        let device = &gpu.device;
        // The frame binds one more.
        let (needed, most) =
            (self.buffers.len() + 1, device.limits().max_storage_buffers_per_shader_stage);
        if needed > most as usize {
            return Err(gpu.error(&format!(
                "can bind {most} buffers at once, and a job this large needs {needed}"
            )));
        }
        let source = unroll(&self.source, &self.constants);
        #[cfg(test)]
        let source = gpu.edited(self.name, source);
        let known = gpu.pipelines().get(&source).cloned();
        let (pipeline, layout) = known.map_or_else(|| self.build(gpu, &source), Ok)?;
        gpu.pipelines().insert(source, (pipeline.clone(), layout.clone()));
        let entries = (0..).zip(&self.buffers).map(|(binding, (buffer, _))| wgpu::BindGroupEntry {
            binding,
            resource: buffer.as_entire_binding(),
        });
        let tables = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &layout,
            entries: &entries.collect::<Vec<_>>(),
        });
        gpu.check().map(|()| Kernel { pipeline, tables })
    }

    fn build(&self, gpu: &Gpu, source: &str) -> Result<Pipeline> {
        let device = &gpu.device;
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(self.name),
            source: wgpu::ShaderSource::Wgsl(source.into()),
        });
        let messages = pollster::block_on(module.get_compilation_info()).messages;
        if let Some(fault) =
            messages.iter().find(|m| m.message_type == wgpu::CompilationMessageType::Error)
        {
            return Err(
                gpu.error(&format!("cannot compile the shader {}: {}", self.name, fault.message))
            );
        }

        let slot = |(binding, &(_, access)): (u32, &(_, Access))| {
            buffer_slot(
                binding,
                wgpu::BufferBindingType::Storage { read_only: access == Access::Read },
            )
        };
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &(0..).zip(&self.buffers).map(slot).collect::<Vec<_>>(),
        });
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(self.name),
            layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label: None,
                bind_group_layouts: &[Some(&frame_layout(gpu)), Some(&layout)],
                immediate_size: 0,
            })),
            module: &module,
            entry_point: Some("main"),
            // Every shader here writes its workgroup memory before it reads it.
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        });
        gpu.check().map(|()| (pipeline, layout))
    }
}

pub(super) fn buffer_slot(binding: u32, ty: wgpu::BufferBindingType) -> wgpu::BindGroupLayoutEntry {
    wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer {
            ty,
            has_dynamic_offset: ty == wgpu::BufferBindingType::Uniform,
            min_binding_size: None,
        },
        count: None,
    }
}
