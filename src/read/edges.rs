//! Edge lists.

use super::edge_columns::{EdgeColumns, dictionary_value};
use super::layout::{Counts, check_guess, could_be_edge, was_edge};
use super::table::{NumberColumn, Row, Table, names};
use super::two_mode::{Prefixes, SideFinder};
use super::{ReadSettings, apoc};
use crate::error::{Error, Result};
use crate::graph::{EdgeKind, GraphBuilder, Ids};
use crate::message::{Message, Setting, message};
use crate::progress::Observer;
use crate::words::quoted;

const BATCH_ROWS: usize = 1 << 15;

/// Reads the edges into `builder`, and says how the file was understood.
pub fn read(
    mut table: Table,
    counts: Option<Counts>,
    settings: &ReadSettings,
    builder: &mut GraphBuilder,
    observer: &dyn Observer,
) -> Result<Vec<Message>> {
    let mut columns =
        EdgeColumns::choose(&table, &table.sample()[usize::from(counts.is_some())..], settings)?;
    if let Some(ids) = apoc::id_column(&table) {
        return apoc::read(table, ids, &columns, builder);
    }
    builder.distance_column = columns.distance.take();
    let mut description = std::mem::take(&mut columns.description);
    // Only the end of the file can tell whether it does count the graph.
    let counting_row = counts.map(|_| table.read_odd_row()).transpose()?;
    let mut sides = side_finder(&table, columns.ends, settings.two_mode);
    let mut parser = Parser {
        weights: columns.weight.map(|column| table.numbers(column, "weight")).transpose()?,
        is_undirected: declares_undirected(table.first_comment()),
        prefixes: sides.prefixes(),
        columns,
        settings,
        table,
        row: Row::default(),
        has_totals: false,
        keys_found: [false; 2],
    };

    // One thread splits the next rows while another looks up the ids of the last.
    let (mut ready, mut next) = (Batch::default(), Batch::default());
    parser.fill(&mut ready)?;
    while !ready.ids.is_empty() {
        let (added, parsed) =
            rayon::join(|| ready.add_to(builder, &mut sides), || parser.fill(&mut next));
        added.and(parsed).and(observer.proceed())?;
        std::mem::swap(&mut ready, &mut next);
    }
    let (table, ends) = (&parser.table, parser.columns.ends);
    let is_in_doubt = settings.header.is_none()
        && settings.source_column.is_none()
        && table.has_header_in_first_row()
        && table.header().is_some_and(|header| could_be_edge(header, table.sample()));
    let first_edge = match (counts.zip(counting_row), table.header()) {
        (Some((counts, row)), _) => {
            let are_right = counts.are_right(&row, builder.edge_rows() as u64, builder.ids())?;
            description.extend(are_right.then(|| "skipped a first line of counts".into()));
            (!are_right).then_some(row)
        }
        (_, Some(header)) if is_in_doubt && was_edge(ends.map(|end| &*header[end]), builder)? => {
            let row = Row::of(header);
            parser.table.disown_header();
            sides.forget_names();
            description =
                EdgeColumns::choose(&parser.table, parser.table.sample(), settings)?.description;
            Some(row)
        }
        _ => None,
    };
    if let Some(row) = first_edge {
        parser.row = row;
        parser.push(&mut ready).map_err(|error| error.at_line(parser.row.line))?;
        ready.add_to(builder, &mut sides)?;
    } else if is_in_doubt {
        description.push(message![Setting::Header.set_to("no"), " reads the first row as an edge"]);
    }
    if parser.columns.is_guess && settings.format.is_none() {
        check_guess(&parser.table, ends, builder)?;
    }
    parser.check_keys()?;
    description.extend(parser.has_totals.then(|| "skipped a last row of totals".into()));
    description.extend(sides.finish(builder)?);
    Ok([parser.table.describe(), description].concat())
}

/// As KONECT and SNAP do in their first comment.
fn declares_undirected(comment: &str) -> bool {
    ["sym ", "bip ", "Undirected graph"].iter().any(|start| comment.starts_with(start))
}

/// KONECT's two-mode files and Neo4j's id spaces number each kind of node on its own.
fn side_finder(table: &Table, ends: [usize; 2], wanted: Option<bool>) -> SideFinder {
    let header = table.named_header().map(|header| ends.map(|end| header[end].as_str()));
    match header.map(|names| names.map(names::id_space)) {
        _ if table.first_comment().starts_with("bip ") => SideFinder::declared(None),
        Some([Some(a), Some(b)]) if a != b => SideFinder::declared(Some([a, b])),
        _ => SideFinder::new(header, wanted),
    }
}

#[derive(Default)]
struct Batch {
    /// Two for each edge.
    ids: Ids,
    /// Each of these is empty, or has an entry for each edge.
    weights: Vec<Option<f64>>,
    layers: Ids,
    are_mutual: Vec<bool>,
}

impl Batch {
    fn add_to(&self, builder: &mut GraphBuilder, sides: &mut SideFinder) -> Result<()> {
        let nodes = builder.graph_nodes(&self.ids)?;
        let (edges, _) = nodes.as_chunks();
        sides.see(edges);
        for (edge, &ends) in edges.iter().enumerate() {
            let mut kind =
                EdgeKind { layer: 0, is_mutual: self.are_mutual.get(edge) == Some(&true) };
            if !self.layers.is_empty() {
                kind.layer = builder.rows.layer(self.layers.get(edge as u32))?;
            }
            builder.edge(ends, self.weights.get(edge).copied().flatten(), kind)?;
        }
        Ok(())
    }
}

struct Parser<'a> {
    table: Table,
    row: Row,
    columns: EdgeColumns,
    settings: &'a ReadSettings,
    weights: Option<NumberColumn>,
    prefixes: Prefixes,
    is_undirected: bool,
    has_totals: bool,
    /// Whether any dictionary has had the key of the weights, and that of the types.
    keys_found: [bool; 2],
}

impl Parser<'_> {
    fn fill(&mut self, batch: &mut Batch) -> Result<()> {
        batch.ids.clear();
        batch.weights.clear();
        batch.layers.clear();
        batch.are_mutual.clear();
        while batch.ids.len() < 2 * BATCH_ROWS && self.table.read(&mut self.row)? {
            if let Err(error) = self.push(batch) {
                let line = self.row.line;
                self.has_totals = self.is_totals() && !self.table.read(&mut self.row)?;
                return if self.has_totals { Ok(()) } else { Err(error.at_line(line)) };
            }
        }
        Ok(())
    }

    fn is_totals(&self) -> bool {
        let ends = self.columns.ends.map(|end| self.row.get(end));
        ends.contains(&"")
            && ends.iter().all(|id| id.is_empty() || names::is_total(id))
            && self.row.holds_only_sums()
    }

    /// Checks what the builder would, while the line is still known.
    #[inline]
    fn push(&mut self, batch: &mut Batch) -> Result<()> {
        let (row, columns) = (&self.row, &self.columns);
        let ends = columns.ends.map(|end| row.get(end));
        ends.iter().try_for_each(|id| GraphBuilder::check_id(id))?;
        batch.ids.push(&self.prefixes.id(0, ends[0]));
        batch.ids.push(&self.prefixes.id(1, ends[1]));
        if let Some(column) = columns.layer {
            batch.layers.push(row.get(column));
        }
        if let Some(column) = &mut self.weights {
            let weight = column.parse(row)?;
            GraphBuilder::check_weight(weight, self.settings.build.negative)?;
            batch.weights.push(Some(weight));
        }
        if self.settings.build.directed {
            let is_declared = |column| row.get(column).eq_ignore_ascii_case("undirected");
            batch.are_mutual.push(self.is_undirected || columns.direction.is_some_and(is_declared));
        }
        columns.dictionary.map_or(Ok(()), |column| self.push_dictionary(column, batch))
    }

    fn push_dictionary(&mut self, column: usize, batch: &mut Batch) -> Result<()> {
        let (cell, settings) = (self.row.get(column), self.settings);
        let text = dictionary_value(cell, settings.weight_column.as_deref().unwrap_or("weight"));
        let parse = |text: &str| {
            let remedy = message!["Correct it, or pass ", Setting::Unweighted, "."];
            let weight = text.parse().map_err(|_| {
                Error::input(format!("the weight {} is not a number", quoted(text)), remedy)
            })?;
            GraphBuilder::check_weight(weight, settings.build.negative).map(|()| weight)
        };
        batch.weights.push(text.filter(|_| !settings.unweighted).map(parse).transpose()?);
        self.keys_found[0] |= text.is_some();
        if let Some(key) = &settings.layer_column {
            let layer = dictionary_value(cell, key);
            self.keys_found[1] |= layer.is_some();
            batch.layers.push(layer.unwrap_or(""));
        }
        Ok(())
    }

    fn check_keys(&self) -> Result<()> {
        let wanted = [
            (Setting::WeightColumn, &self.settings.weight_column),
            (Setting::LayerColumn, &self.settings.layer_column),
        ];
        for ((setting, key), is_found) in wanted.into_iter().zip(self.keys_found) {
            if let Some(key) =
                key.as_ref().filter(|_| self.columns.dictionary.is_some() && !is_found)
            {
                return Err(Error::input(
                    message![setting, ": no edge has an attribute ", quoted(key)],
                    "Name a key of the dictionaries.",
                ));
            }
        }
        Ok(())
    }
}
