//! The options that say how to train, and the settings that they resolve to.

use clap::Args;

use super::arguments::one_of;
use crate::device::{DeviceChoice, DeviceSettings};
use crate::embed::{EmbedSettings, Objective};
use crate::settings::{Method, Settings};
use crate::weigh::Bias;

#[derive(Debug, Args)]
pub struct MethodArguments {
    /// fused weighs links and attributes; leiden and deepwalk use the links alone; sa-cluster and bagc need one -k
    #[arg(long, default_value = "fused", value_parser = one_of(&Method::NAMED))]
    method: Method,
    /// From 0 (the links alone) to 1 (the attributes alone) [default: by their evidence]
    #[arg(long, value_name = "W", allow_negative_numbers = true)]
    attribute_weight: Option<f64>,
    #[command(flatten)]
    training: TrainingArguments,
}

impl MethodArguments {
    pub fn settings(&self, device: &DeviceArguments) -> Settings {
        Settings {
            attribute_weight: self.attribute_weight,
            device: device.settings(),
            ..self.training.settings(self.method)
        }
    }
}

#[derive(Debug, Args)]
pub struct WalkArguments {
    /// Walks from each node [default: 10; fused trains on a budget that falls with the graph's size]
    #[arg(long, value_name = "N")]
    num_walks: Option<u32>,
    /// Steps in each walk
    #[arg(long, value_name = "N", default_value_t = EmbedSettings::default().walk_length)]
    walk_length: u32,
    /// node2vec's return parameter: a step back weighs 1/P
    #[arg(long, default_value_t = 1.0, allow_negative_numbers = true)]
    p: f64,
    /// node2vec's in-out parameter: a step further away weighs 1/Q
    #[arg(long, default_value_t = 1.0, allow_negative_numbers = true)]
    q: f64,
    /// For aa-cluster: how far around an edge's ends the attributes are compared
    #[arg(long, value_name = "N", default_value_t = Settings::default().hops)]
    hops: u32,
    /// The same seed gives the same results on one device, with any number of threads
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = None)]
    seed: u64,
}

impl WalkArguments {
    pub fn apply(&self, settings: &mut Settings) {
        let &Self { num_walks, walk_length, p, q, hops, seed } = self;
        settings.bias = Bias { p, q };
        settings.hops = hops;
        settings.embed = EmbedSettings { num_walks, walk_length, seed, ..settings.embed };
    }
}

#[derive(Debug, Args)]
pub struct TrainingArguments {
    #[command(flatten)]
    walks: WalkArguments,
    /// SkipGram's output layer [default: negative; hierarchical for aa-cluster]
    #[arg(long, value_parser = one_of(&[("negative", Objective::Negative), ("hierarchical", Objective::Hierarchical)]))]
    objective: Option<Objective>,
    /// Numbers in each node's vector, from 2 to 512
    #[arg(long, value_name = "N", default_value_t = EmbedSettings::default().dimensions)]
    dimensions: u32,
    /// The farthest context on either side, up to 20
    #[arg(long, value_name = "N", default_value_t = EmbedSettings::default().window_size)]
    window_size: u32,
    /// Negatives for each true pair
    #[arg(long, value_name = "N", default_value_t = EmbedSettings::default().negatives)]
    negatives: u32,
    /// Passes over the walks
    #[arg(long, value_name = "N", default_value_t = EmbedSettings::default().epochs)]
    epochs: u32,
}

impl TrainingArguments {
    pub fn settings(&self, method: Method) -> Settings {
        let &Self { dimensions, window_size, negatives, epochs, .. } = self;
        let mut settings = Settings::new(method);
        let objective = self.objective.unwrap_or(settings.embed.objective);
        settings.embed = EmbedSettings {
            objective,
            dimensions,
            window_size,
            negatives,
            epochs,
            ..settings.embed
        };
        self.walks.apply(&mut settings);
        settings
    }
}

#[derive(Debug, Args)]
pub struct DeviceArguments {
    /// Where to train; software runs the shaders on the CPU, slowly
    #[arg(long, default_value = "auto", value_parser = one_of(&[
        ("auto", DeviceChoice::Auto),
        ("gpu", DeviceChoice::Gpu),
        ("software", DeviceChoice::Software),
        ("cpu", DeviceChoice::Cpu),
        ("reference", DeviceChoice::Reference),
    ]))]
    device: DeviceChoice,
    /// An adapter's number in `kithmap devices`, or a part of its name
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    /// One of the CPU's instruction sets in `kithmap devices` [default: the first]
    #[arg(long, value_name = "NAME")]
    simd: Option<String>,
    /// The most GPU memory to use, in megabytes
    #[arg(long, value_name = "MB")]
    gpu_memory: Option<u64>,
}

impl DeviceArguments {
    pub fn settings(&self) -> DeviceSettings {
        DeviceSettings {
            device: self.device,
            adapter: self.adapter.clone(),
            simd: self.simd.clone(),
            gpu_memory: self.gpu_memory,
        }
    }
}
