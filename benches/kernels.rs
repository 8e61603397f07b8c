//! The hot kernels, as shipped: `cargo bench`.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use kithmap::cluster::{kmedoids, points::unit_rows};
use kithmap::compute::Backend;
use kithmap::compute::simd::InstructionSet;
use kithmap::embed::skipgram::Training;
use kithmap::embed::walk::Walks;
use kithmap::embed::{EmbedSettings, Objective, embed};
use kithmap::generate::Planted;
use kithmap::graph::Graph;
use kithmap::progress::Silent;
use kithmap::read::{Inputs, ReadSettings, read};
use kithmap::weigh::{Transitions, similarities};

const PLANTED: (u32, u32, u32) = (27_199, 66_832, 20);

fn graph(hub_degree: u32) -> Graph {
    Planted { hub_degree, ..Planted::new(PLANTED.0, PLANTED.1, PLANTED.2) }.graph().unwrap()
}

fn one_walk(objective: Objective) -> EmbedSettings {
    EmbedSettings { objective, num_walks: 1, ..EmbedSettings::default() }
}

fn host(criterion: &mut Criterion) {
    let (plain, with_hub) = (graph(0), graph(20_000));
    let mut group = criterion.benchmark_group("edges");
    group.throughput(Throughput::Elements(PLANTED.1.into()));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(
        &file,
        plain.links.edges().map(|(a, b, _)| format!("{a},{b}\n")).collect::<String>(),
    )
    .unwrap();
    let inputs = Inputs { graph: Some(file.path().into()), ..Inputs::default() };
    group.bench_function("read", |b| {
        b.iter(|| read(&inputs, &ReadSettings::default(), &Silent).unwrap())
    });
    for (name, graph) in [("similarities", &plain), ("similarities with a hub", &with_hub)] {
        group.bench_function(name, |b| b.iter(|| similarities(graph, 1, 0, &Silent).unwrap()));
    }
    let similar = similarities(&plain, 1, 0, &Silent).unwrap();
    group.bench_function("alias tables", |b| {
        b.iter(|| Transitions::new(&plain.links, Some(&similar)))
    });
    group.finish();

    let cpu = Backend::Cpu(InstructionSet::best());
    let embedding =
        embed(&Transitions::new(&plain.links, None), &one_walk(Objective::Negative), cpu, &Silent)
            .unwrap();
    let points = unit_rows(&embedding.vectors, &Vec::from_iter(plain.links.nodes()));
    criterion.bench_function("k-medoids", |b| {
        b.iter(|| kmedoids(points.view(), 20, 0, &Silent).unwrap())
    });
}

fn training(criterion: &mut Criterion) {
    let graph = graph(0);
    let transitions =
        Transitions::new(&graph.links, Some(&similarities(&graph, 1, 0, &Silent).unwrap()));
    let walks = Walks::new(&transitions, &one_walk(Objective::Negative)).unwrap();
    let cpu = Backend::Cpu(InstructionSet::best());
    let mut group = criterion.benchmark_group("tokens");
    group.throughput(Throughput::Elements(u64::from(walks.count()) * walks.tokens() as u64));
    group.bench_function("walks", |b| b.iter(|| walks.generate(cpu, 0..walks.count()).unwrap()));
    for objective in [Objective::Negative, Objective::Hierarchical] {
        let training =
            Training::new(&walks, &one_walk(objective), &walks.frequencies(cpu, &Silent).unwrap());
        for instructions in InstructionSet::available() {
            let name = format!("{}, {}", objective.name(), instructions.name());
            group.bench_function(name, |b| {
                b.iter(|| training.run(Backend::Cpu(instructions), 0, &Silent).unwrap())
            });
        }
    }
}

criterion_group! {
    name = kernels;
    config = Criterion::default().sample_size(10);
    targets = host, training
}
criterion_main!(kernels);
