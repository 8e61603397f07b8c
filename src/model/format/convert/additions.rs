//! What format 2 adds to a graph.

use super::{Packed, optional, require, v2};
use crate::graph::{ColumnType, Graph, Languages, TwoMode, Vocabulary};

impl<'a> From<&'a Graph> for v2::Additions<'a> {
    fn from(graph: &'a Graph) -> Self {
        let columns = graph.attributes.schema.columns.iter().enumerate();
        let texts = columns.clone().filter_map(|(index, column)| match &column.kind {
            ColumnType::Text(vocabulary) if super::graph::is_stored(&graph.attributes, index) => {
                Some((index, vocabulary.languages.0.clone()))
            }
            _ => None,
        });
        Self {
            two_mode: graph.two_mode.as_ref().map(|two_mode| v2::TwoMode {
                names: two_mode.names.clone(),
                sides: Packed::borrowed(&two_mode.sides),
                is_prefixed: two_mode.is_prefixed,
            }),
            name_column: graph.attributes.name_column,
            texts: texts.collect(),
            block: columns
                .filter(|(_, column)| column.is_in_block)
                .map(|(index, _)| index)
                .collect(),
        }
    }
}

impl v2::Additions<'_> {
    pub fn restore(self, mut graph: Graph) -> Option<Graph> {
        let nodes = graph.node_count();
        graph.two_mode = optional(self.two_mode, |v2::TwoMode { names, sides, is_prefixed }| {
            let two_mode = TwoMode { names, sides: sides.into_vec(), is_prefixed };
            require(two_mode.sides.len() == nodes && two_mode.sides.iter().all(|&side| side < 2))?;
            require(graph.links.edges().all(|(a, b, _)| two_mode.side(a) != two_mode.side(b)))?;
            Some(two_mode)
        })?;
        let columns = &mut graph.attributes.schema.columns;
        for (index, languages) in self.texts {
            let kind = &mut columns.get_mut(index)?.kind;
            let ColumnType::List { values } = kind else { return None };
            *kind = ColumnType::Text(Vocabulary {
                terms: std::mem::take(values),
                languages: Languages(languages),
            });
        }
        require(self.name_column.is_none_or(|index| index < columns.len()))?;
        let block = self.block.into_iter().map(|index| Some(columns.get(index)?.name.clone()));
        let block: hashbrown::HashSet<String> = block.collect::<Option<_>>()?;
        graph.attributes.name_column = self.name_column;
        graph.attributes.form_block(nodes, |name| block.contains(name));
        Some(graph)
    }
}
