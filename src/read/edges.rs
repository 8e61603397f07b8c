//! Edge lists.

use super::edge_columns::{self, EdgeColumns};
use super::table::{Expected, NumberColumn, Row, Table, names};
use super::text::Bytes;
use super::two_mode::{Prefixes, SideFinder};
use super::{ReadSettings, apoc};
use crate::error::Result;
use crate::graph::{EdgeKind, GraphBuilder, Ids, Negative};
use crate::message::{Message, Setting, message};
use crate::progress::Observer;
use crate::words::quoted_list;

const BATCH_ROWS: usize = 1 << 15;

/// Reads the edges into `builder`, and says how the file was understood.
pub fn read(
    bytes: Bytes,
    settings: &ReadSettings,
    builder: &mut GraphBuilder,
    observer: &dyn Observer,
) -> Result<Vec<Message>> {
    let expected = Expected {
        least_width: 2,
        header: settings.header,
        knows_names: &|header| edge_columns::knows_names(header, settings),
        is_header: &edge_columns::is_header,
    };
    let table = Table::open(bytes, settings, &expected)?;
    let columns = EdgeColumns::choose(&table, settings)?;
    if let Some(ids) = apoc::id_column(&table) {
        return apoc::read(table, ids, &columns, builder);
    }
    let mut sides = side_finder(&table, columns.ends, settings.two_mode);
    let mut parser = Parser {
        ends: columns.ends,
        layer: columns.layer,
        weight: columns.weight.map(|column| table.numbers(column, "weight")).transpose()?,
        negative: settings.build.negative,
        prefixes: sides.prefixes(),
        table,
        row: Row::default(),
    };
    let mut description = columns.description;

    // One thread splits the next rows while another looks up the ids of the last.
    let (mut ready, mut next) = (Batch::default(), Batch::default());
    parser.fill(&mut ready)?;
    while !ready.ids.is_empty() {
        let (added, parsed) =
            rayon::join(|| ready.add_to(builder, &mut sides), || parser.fill(&mut next));
        added.and(parsed).and(observer.proceed())?;
        std::mem::swap(&mut ready, &mut next);
    }
    if parser.table.header().is_none() && settings.header.is_none() {
        description.extend(doubt_about_first_row(builder));
    }
    description.extend(sides.finish(builder));
    Ok([parser.table.describe(), description].concat())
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

/// Unknown column names over text ids cannot be told from an edge between two lone nodes.
fn doubt_about_first_row(builder: &GraphBuilder) -> Option<Message> {
    let (first, rest) = builder.edges().split_first()?;
    let ids = first.map(|node| builder.ids().get(node));
    let is_alone = !rest.as_flattened().iter().any(|node| first.contains(node));
    (is_alone && rest.len() > 2 && !ids.iter().any(|id| id.parse::<f64>().is_ok())).then(|| {
        let ids = quoted_list(ids, 2);
        message![
            "the first row ({ids}) is read as an edge: pass ",
            Setting::Header.set_to("yes"),
            " if it names the columns"
        ]
    })
}

#[derive(Default)]
struct Batch {
    /// Two for each edge.
    ids: Ids,
    weights: Vec<f64>,
    layers: Ids,
}

impl Batch {
    fn add_to(&self, builder: &mut GraphBuilder, sides: &mut SideFinder) -> Result<()> {
        let nodes = builder.graph_nodes(&self.ids)?;
        let (edges, _) = nodes.as_chunks();
        sides.see(edges, builder.ids())?;
        for (edge, &ends) in edges.iter().enumerate() {
            let mut kind = EdgeKind::default();
            if !self.layers.is_empty() {
                kind.layer = builder.rows.layer(self.layers.get(edge as u32))?;
            }
            builder.edge(ends, self.weights.get(edge).copied(), kind)?;
        }
        Ok(())
    }
}

struct Parser {
    table: Table,
    row: Row,
    ends: [usize; 2],
    weight: Option<NumberColumn>,
    layer: Option<usize>,
    negative: Option<Negative>,
    prefixes: Prefixes,
}

impl Parser {
    fn fill(&mut self, batch: &mut Batch) -> Result<()> {
        batch.ids.clear();
        batch.weights.clear();
        batch.layers.clear();
        while batch.ids.len() < 2 * BATCH_ROWS && self.table.read(&mut self.row)? {
            self.push(batch).map_err(|error| error.at_line(self.row.line))?;
        }
        Ok(())
    }

    /// Checks what the builder would, while the line is still known.
    #[inline]
    fn push(&mut self, batch: &mut Batch) -> Result<()> {
        for (side, &end) in self.ends.iter().enumerate() {
            let id = self.row.get(end);
            GraphBuilder::check_id(id)?;
            batch.ids.push(&self.prefixes.id(side, id));
        }
        if let Some(column) = self.layer {
            batch.layers.push(self.row.get(column));
        }
        if let Some(column) = &mut self.weight {
            let weight = column.parse(&self.row)?;
            GraphBuilder::check_weight(weight, self.negative)?;
            batch.weights.push(weight);
        }
        Ok(())
    }
}
