//! Runs a back end's batch epoch against the reference.

use super::batch::{Points, Tallier, update};
use super::grid::{Grid, Neighbourhood, Schedule, Sides, Topology};
use super::prototypes::Prototypes;
use crate::compute::Backend;
use crate::embed::check::{Verdict, difference};
use crate::error::Result;
use crate::generate::Planted;
use crate::progress::Silent;
use crate::views::map::{ViewPlan, ViewSettings};

/// One epoch from the same prototypes. A near-tie may give a node another winner.
pub fn check_epoch(backend: Backend<'_>, report: &mut dyn FnMut(Verdict)) -> Result<()> {
    let (graph, settings) = (Planted::new(5000, 20_000, 6).graph()?, ViewSettings::default());
    let no_walks = |_: &_| unreachable!("the graph's view is spectral");
    let views =
        ViewPlan::new(&graph, Vec::new(), &settings, &[])?.build(false, 0, no_walks, &Silent)?;
    let grid = Grid { sides: Sides(7, 10), topology: Topology::Square };
    let (starts, neighbourhood) =
        (Vec::from_iter(0..grid.units() as u32), Neighbourhood::new(grid, Schedule::Narrowing));
    let epoch = |backend| -> Result<_> {
        let start = views.iter().flatten().map(|view| Prototypes::new(&view.geometry, &starts));
        let mut prototypes: Vec<_> = start.collect();
        let (points, weights) = (Points::new(&prototypes), [0.3, 0.25, 0.2, 0.15, 0.1]);
        let tally = Tallier::new(&points, grid.units(), backend)?.tally(&prototypes, &weights)?;
        update(&mut prototypes, &points, &tally, &neighbourhood, 0.5);
        let tables = prototypes.iter().map(|view| view.table.t().mapv(|value| value as f32));
        Ok((tally.winners, tables.collect::<Vec<_>>()))
    };
    let (actual, expected) = (epoch(backend)?, epoch(Backend::Reference)?);
    let equal = actual.0.iter().zip(&expected.0).filter(|(a, b)| a == b).count();
    let strays = 1.0 - equal as f64 / expected.0.len() as f64;
    report(Verdict { name: "map: an epoch's winners".into(), difference: strays, tolerance: 1e-3 });
    let differences = actual.1.iter().zip(&expected.1).map(|(a, b)| difference(a, b));
    report(Verdict {
        name: "map: an epoch's prototypes".into(),
        difference: differences.fold(0.0, f64::max),
        tolerance: if strays == 0.0 { 1e-4 } else { 1e-2 },
    });
    Ok(())
}
