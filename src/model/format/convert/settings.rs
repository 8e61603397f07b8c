//! The settings.

use super::v1;
use crate::settings::{
    Bias, Clusterer, DeviceChoice, DeviceSettings, EmbedSettings, Form, GraphView, MapSettings,
    Method, Objective, Schedule, Settings, Sides, Sizes, Topology, ViewSettings, WeightRule,
};

/// Converts both ways between a live enum and the frozen one of the same name and variants.
macro_rules! mirror {
    ($name:ident: $($variant:ident $(($field:ident))?),*) => {
        mirror!(@one_way $name => v1::$name, $($variant $(($field))?),*);
        mirror!(@one_way v1::$name => $name, $($variant $(($field))?),*);
    };
    (@one_way $from:ty => $to:ty, $($variant:ident $(($field:ident))?),*) => {
        impl From<$from> for $to {
            fn from(choice: $from) -> Self {
                type Given = $from;
                match choice {
                    $(Given::$variant $(($field))? => Self::$variant $(($field))?,)*
                }
            }
        }
    };
}

mirror!(@one_way v1::Method => Method, Fused, AaCluster, Deepwalk, SaCluster, Bagc, Som);
mirror!(Clusterer: Kmeans, Kmedoids);
mirror!(Objective: Negative, Hierarchical);
mirror!(DeviceChoice: Auto, Gpu, Software, Cpu, Reference);
mirror!(Topology: Square, Hexagonal);
mirror!(Schedule: Narrowing, Sombrero);
mirror!(WeightRule: Softmax, Equal, ReducedGradient, Fixed(weights));
mirror!(Form: Exact, Batch);
mirror!(GraphView: Spectral, Commute, Hops, Walks, None);

impl From<Method> for v1::Method {
    fn from(method: Method) -> Self {
        match method {
            Method::Fused => Self::Fused,
            Method::AaCluster => Self::AaCluster,
            Method::Deepwalk => Self::Deepwalk,
            Method::SaCluster => Self::SaCluster,
            // Format 3 tells them apart.
            Method::Bagc | Method::Leiden => Self::Bagc,
            Method::Som => Self::Som,
        }
    }
}

impl From<Settings> for v1::Settings {
    fn from(settings: Settings) -> Self {
        let Settings {
            method,
            hops,
            clusterer,
            attribute_weight,
            map,
            bias,
            embed,
            device,
            sizes: _,
            resolution: _,
        } = settings;
        Self {
            method: method.into(),
            hops,
            clusterer: clusterer.map(Into::into),
            attribute_weight,
            without: Vec::new(),
            map: map.map(Into::into),
            p: bias.p,
            q: bias.q,
            objective: embed.objective.into(),
            dimensions: embed.dimensions,
            num_walks: embed.walks_a_node(),
            walk_length: embed.walk_length,
            window_size: embed.window_size,
            negatives: embed.negatives,
            epochs: embed.epochs,
            seed: embed.seed,
            device: device.device.into(),
            adapter: device.adapter,
            simd: device.simd,
            gpu_memory: device.gpu_memory,
        }
    }
}

impl v1::Settings {
    pub fn restore(self) -> Option<Settings> {
        let settings = Settings {
            method: self.method.into(),
            hops: self.hops,
            clusterer: self.clusterer.map(Into::into),
            attribute_weight: self.attribute_weight,
            map: self.map.map(Into::into),
            sizes: Sizes::default(),
            resolution: None,
            bias: Bias { p: self.p, q: self.q },
            embed: EmbedSettings {
                objective: self.objective.into(),
                dimensions: self.dimensions,
                num_walks: Some(self.num_walks),
                walk_length: self.walk_length,
                window_size: self.window_size,
                negatives: self.negatives,
                epochs: self.epochs,
                seed: self.seed,
            },
            device: DeviceSettings {
                device: self.device.into(),
                adapter: self.adapter,
                simd: self.simd,
                gpu_memory: self.gpu_memory,
            },
        };
        settings.check().is_ok().then_some(settings)
    }
}

impl From<MapSettings> for v1::MapSettings {
    fn from(map: MapSettings) -> Self {
        Self {
            grid: map.grid.map(|Sides(columns, rows)| [columns, rows]),
            topology: map.topology.into(),
            schedule: map.schedule.into(),
            view_weights: map.view_weights.into(),
            form: map.form.map(Into::into),
            steps: map.steps,
            graph_view: map.views.graph_view.into(),
            rank: map.views.rank,
            views: map.views.views,
        }
    }
}

impl From<v1::MapSettings> for MapSettings {
    fn from(saved: v1::MapSettings) -> Self {
        Self {
            grid: saved.grid.map(|[columns, rows]| Sides(columns, rows)),
            topology: saved.topology.into(),
            schedule: saved.schedule.into(),
            view_weights: saved.view_weights.into(),
            form: saved.form.map(Into::into),
            steps: saved.steps,
            views: ViewSettings {
                graph_view: saved.graph_view.into(),
                rank: saved.rank,
                views: saved.views,
            },
        }
    }
}
