//! The table and the plots of `kithmap compare`.

use super::Draft;
use super::tables::sheet;
use crate::error::Result;
use crate::metrics::comparison::{MEASURES, Measure, Trial};
use crate::picture::chart::Chart;
use crate::settings::Method;

pub fn comparison(draft: &mut Draft<'_>, trials: &[Trial]) -> Result<()> {
    let measures: Vec<&Measure> =
        MEASURES.iter().filter(|measure| !measure.means(trials).is_empty()).collect();
    let header = ["method", "k", "seed"]
        .into_iter()
        .chain(measures.iter().map(|measure| measure.name))
        .chain(["training_time", "notes"]);
    let row = |trial: &Trial| {
        let values = measures
            .iter()
            .filter_map(|measure| (measure.of)(trial))
            .chain([trial.training_seconds]);
        let keys = [trial.method.to_owned(), trial.k.to_string(), trial.seed.to_string()];
        keys.into_iter()
            .chain(values.map(|value| format!("{value:.6}")))
            .chain([trial.notes.join("; ")])
            .collect()
    };
    let rows = Vec::from_iter(
        [header.map(str::to_owned).collect()].into_iter().chain(trials.iter().map(row)),
    );
    draft.write("compare.csv", |file| sheet(file, &rows))?;
    for measure in measures {
        // A method that was not run keeps its place, so that each always has the same colour.
        let means = measure.means(trials);
        let line = |(method, _): (&str, Method)| {
            let points =
                means.iter().filter(|(name, _)| *name == method).flat_map(|(_, by_k)| by_k);
            (method.to_owned(), points.map(|&(k, mean)| [k as f64, mean]).collect())
        };
        let lines = Method::NAMED.map(line).into();
        let chart = Chart {
            title: measure.title,
            caption: measure.meaning,
            x_label: "clusters, k",
            lines,
            marked: None,
        };
        draft.write(&format!("{}.svg", measure.name), |file| {
            writeln!(file, "{}", chart.figure().svg())
        })?;
    }
    Ok(())
}
