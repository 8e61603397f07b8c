//! Which views a map has. The plan is made first, so that its cost is known before any work.

use ndarray::{Array2, s};
use serde::{Deserialize, Serialize};

use super::{Geometry, MapView, columns, commute_times, landmarks, paths, spectral};
use crate::compute::dense;
use crate::error::{Error, Result};
use crate::graph::{AttributeKind, AttributeName, Column, Csr, Graph, Matrix, NodeId};
use crate::message::{Setting, message};
use crate::progress::Observer;
use crate::views::attribute_view;
use crate::words::{count, quoted, quoted_list};

/// The principal components that are kept of the features' view and of a walk embedding.
const COMPONENTS: usize = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GraphView {
    #[default]
    Spectral,
    Commute,
    Hops,
    Walks,
    None,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct ViewSettings {
    pub graph_view: GraphView,
    /// The eigenvectors of a spectral view.
    pub rank: u32,
    /// Each `A,B`, `A,B@linear` or `A,B@BANDWIDTH`.
    pub views: Vec<String>,
}

impl Default for ViewSettings {
    fn default() -> Self {
        Self { graph_view: GraphView::Spectral, rank: 16, views: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum ColumnKernel {
    Linear,
    /// In units of the median distance.
    Gaussian(f64),
}

enum ViewSource<'a> {
    Links(&'a Csr),
    Columns(Vec<Column<'a>>, ColumnKernel),
    Features(AttributeName),
    Given(Matrix),
}

pub struct ViewPlan<'a> {
    graph: &'a Graph,
    settings: &'a ViewSettings,
    views: Vec<(String, ViewSource<'a>)>,
}

impl<'a> ViewPlan<'a> {
    /// The columns in `set_aside` get no view, unless the settings name them.
    pub fn new(
        graph: &'a Graph,
        matrices: Vec<Matrix>,
        settings: &'a ViewSettings,
        set_aside: &[AttributeName],
    ) -> Result<Self> {
        let mut views = Vec::new();
        if settings.graph_view != GraphView::None {
            let layers =
                graph.layers.iter().map(|layer| (format!("links: {}", layer.name), &layer.links));
            let whole = graph.layers.is_empty().then(|| ("links".to_owned(), &graph.links));
            let linked = layers.chain(whole).filter(|(_, links)| links.edge_count() > 0);
            views.extend(linked.map(|(name, links)| (name, ViewSource::Links(links))));
        }
        let chosen = settings.views.iter().map(|text| Choice::parse(text, graph));
        let chosen: Vec<Choice<'_>> = chosen.collect::<Result<_>>()?;
        let is_regrouped = |column: &Column<'_>| {
            let regrouped =
                chosen.iter().filter(|choice| !choice.is_added).flat_map(|choice| &choice.columns);
            regrouped.into_iter().any(|other| other.schema.name == column.schema.name)
        };
        let is_named = |column: &Column<'_>| {
            chosen
                .iter()
                .flat_map(|choice| &choice.columns)
                .any(|other| other.schema.name == column.schema.name)
        };
        let counts = |column: &Column<'_>| {
            is_named(column) || !set_aside.contains(&AttributeName::column(&column.schema.name))
        };
        let free = graph
            .attributes
            .used_columns()
            .filter(|column| counts(column) && !is_regrouped(column));
        let (numeric, others): (Vec<_>, Vec<_>) =
            free.partition(|column| column.schema.cuts().is_some());
        let groups = others.into_iter().map(|column| vec![column]);
        let groups = (!numeric.is_empty()).then_some(numeric).into_iter().chain(groups);
        for Choice { columns, kernel, is_added } in groups.map(Choice::usual).chain(chosen) {
            let mut name =
                Vec::from_iter(columns.iter().map(|column| &*column.schema.name)).join(", ");
            if let (ColumnKernel::Gaussian(bandwidth), true) = (kernel, is_added) {
                name += &format!(" @{bandwidth}");
            }
            views.push((name, ViewSource::Columns(columns, kernel)));
        }
        for attribute in graph.attributes.used() {
            if attribute.kind() == AttributeKind::Features {
                views.push((attribute.name().text, ViewSource::Features(attribute.name())));
            }
        }
        for matrix in matrices {
            let file = std::path::Path::new(&matrix.name).file_name().unwrap_or_default();
            views.push((file.display().to_string(), ViewSource::Given(matrix)));
        }
        for at in 0..views.len() {
            if views[..at].iter().any(|earlier| earlier.0 == views[at].0) {
                views[at].0 += &format!(" ({})", at + 1);
            }
        }
        Ok(Self { graph, settings, views })
    }

    pub fn names(&self) -> Vec<&str> {
        self.views.iter().map(|view| view.0.as_str()).collect()
    }

    /// Whether a view holds this column.
    pub fn holds(&self, name: &AttributeName) -> bool {
        self.views.iter().any(|(_, source)| match source {
            ViewSource::Columns(columns, _) => {
                columns.iter().any(|column| Some(&*column.schema.name) == name.as_column())
            }
            ViewSource::Links(_) | ViewSource::Features(_) | ViewSource::Given(_) => false,
        })
    }

    /// Whether a view holds all pairs in either form.
    pub fn holds_all_pairs(&self) -> bool {
        self.views.iter().any(|view| match view.1 {
            ViewSource::Links(_) => self.settings.graph_view == GraphView::Commute,
            ViewSource::Given(_) => true,
            _ => false,
        })
    }

    /// The most memory that the views take, with the prototypes of so many units.
    pub fn bytes(&self, is_exact: bool, units: usize) -> u64 {
        let nodes = self.graph.node_count() as u64;
        let pairs = |bytes: u64| nodes * bytes + 8 * units as u64;
        // For each node: what stays, and what building takes besides. A feature is held twice.
        let of_view =
            |(_, source): &(String, ViewSource<'_>)| match (source, self.settings.graph_view) {
                (ViewSource::Links(_), GraphView::Commute) => (pairs(4), pairs(28)),
                (ViewSource::Links(_), GraphView::Hops) if is_exact => (pairs(4), pairs(2)),
                (ViewSource::Links(_), GraphView::Spectral) => {
                    (16 * u64::from(self.settings.rank), 500)
                }
                (ViewSource::Links(_) | ViewSource::Features(_), _) => {
                    (16 * COMPONENTS as u64, 1500)
                }
                (ViewSource::Columns(_, ColumnKernel::Gaussian(_)), _) if is_exact => (pairs(4), 0),
                (ViewSource::Columns(_, ColumnKernel::Gaussian(_)), _) => {
                    (16 * super::RANK as u64, 0)
                }
                (ViewSource::Columns(columns, ColumnKernel::Linear), _) => {
                    (24 * columns.len() as u64, 0)
                }
                (ViewSource::Given(_), _) => (pairs(4), 0),
            };
        let building = self.views.iter().map(|view| of_view(view).1).max().unwrap_or(0);
        let staying = self.views.iter().map(|view| of_view(view).0);
        let values: usize =
            self.graph.attributes.used_columns().map(|column| column.schema.code_count()).sum();
        staying
            .fold(building, u64::saturating_add)
            .saturating_mul(nodes)
            .saturating_add(64 * (values * units) as u64)
    }

    /// One for each planned view: `None` if it is constant. Unless `is_exact`, all are features.
    /// `embed` makes a walk embedding of some links.
    pub fn build(
        self,
        is_exact: bool,
        seed: u64,
        mut embed: impl FnMut(&Csr) -> Result<Array2<f32>>,
        observer: &dyn Observer,
    ) -> Result<Vec<Option<MapView>>> {
        let (graph, nodes) = (self.graph, self.graph.node_count());
        let landmarks = landmarks(nodes, seed);
        let of_matrix = |matrix: Array2<f32>| match is_exact {
            true => Geometry::Dissimilarities(matrix),
            false => Geometry::approximate(nodes, &landmarks, |node, at| {
                matrix[(node as usize, landmarks[at] as usize)]
            }),
        };
        let mut built = Vec::new();
        for (name, source) in self.views {
            observer.proceed()?;
            let attributes = match &source {
                ViewSource::Columns(all, _) => {
                    all.iter().map(|column| AttributeName::column(&column.schema.name)).collect()
                }
                ViewSource::Features(name) => vec![name.clone()],
                _ => Vec::new(),
            };
            let mut unit = 1.0;
            let geometry = match (source, self.settings.graph_view) {
                (ViewSource::Links(links), GraphView::Commute) => {
                    if let several @ 2.. = links.components().1 {
                        observer.note(message![
                            "the view ",
                            quoted(&name),
                            " has ",
                            count(several, "component"),
                            ", which commute times lay on top of each other; ",
                            Setting::GraphView.set_to("spectral"),
                            " keeps them apart"
                        ]);
                    }
                    unit = links.heaviest().recip();
                    of_matrix(commute_times(links)?)
                }
                (ViewSource::Links(links), GraphView::Hops) if is_exact => {
                    let hops = paths::hop_counts(links, &Vec::from_iter(links.nodes()));
                    Geometry::exact(nodes, |a, b| hops[a as usize][b as usize].into())
                }
                (ViewSource::Links(links), GraphView::Hops) => {
                    let hops = paths::hop_counts(links, &landmarks);
                    Geometry::approximate(nodes, &landmarks, |node, at| {
                        hops[at][node as usize].into()
                    })
                }
                (ViewSource::Links(links), GraphView::Walks) => {
                    let walks = embed(&links.tempered())?;
                    Geometry::of_rows(
                        dense::join(&[(walks.view(), 1.0)], COMPONENTS.min(walks.ncols())).view(),
                    )
                }
                (ViewSource::Links(links), _) => {
                    let view =
                        spectral(&links.tempered(), self.settings.rank as usize, seed, observer)?;
                    if let unseen @ 1.. = links
                        .linked_nodes()
                        .filter(|&node| dense::is_zero(view.row(node as usize)))
                        .count()
                    {
                        observer.note(message![
                            "the view ",
                            quoted(&name),
                            " cannot tell ",
                            count(unseen, "node"),
                            " in small components apart; a higher ",
                            Setting::Rank,
                            " sees more of them"
                        ]);
                    }
                    Geometry::of_rows(view.view())
                }
                (ViewSource::Columns(columns, ColumnKernel::Linear), _) => {
                    Geometry::Features(columns::points(&columns, nodes))
                }
                (ViewSource::Columns(columns, ColumnKernel::Gaussian(bandwidth)), _) => {
                    let points = columns::points(&columns, nodes);
                    let between = columns::gaussian(&points, bandwidth);
                    let landmarks = columns::spread_landmarks(&points, &landmarks, &between);
                    let to_landmark = |node: NodeId, at: usize| between(node, landmarks[at]);
                    match is_exact {
                        true => Geometry::exact(nodes, &between),
                        false => Geometry::approximate(nodes, &landmarks, to_landmark),
                    }
                }
                (ViewSource::Features(name), _) => {
                    let is_chosen =
                        graph.attributes.used().map(|attribute| attribute.name() == name);
                    let weights = Vec::from_iter(is_chosen.map(f32::from));
                    let view = attribute_view(graph, &weights, seed);
                    let mut view = view.slice(s![.., ..COMPONENTS.min(view.ncols())]).to_owned();
                    dense::normalise(&mut view);
                    Geometry::of_rows(view.view())
                }
                (ViewSource::Given(matrix), _) => {
                    unit = matrix.unit;
                    of_matrix(matrix.dissimilarities)
                }
            };
            let view = MapView::new(&name, geometry).map(|view| MapView {
                scale: view.scale * unit,
                attributes,
                ..view
            });
            if view.is_none() {
                observer.note(format!(
                    "left out the view {}: all nodes are alike in it",
                    quoted(&name)
                ));
            }
            built.push(view);
        }
        Ok(built)
    }
}

/// Some columns as one view.
struct Choice<'a> {
    columns: Vec<Column<'a>>,
    kernel: ColumnKernel,
    /// Its columns keep their other views.
    is_added: bool,
}

impl<'a> Choice<'a> {
    /// A Gaussian kernel on one column of categories is their 0/1 coding, but for its scale.
    fn usual(columns: Vec<Column<'a>>) -> Self {
        let is_factor = matches!(columns[..], [column] if column.schema.cuts().is_none());
        let kernel = if is_factor { ColumnKernel::Linear } else { ColumnKernel::Gaussian(1.0) };
        Self { columns, kernel, is_added: false }
    }

    fn parse(text: &str, graph: &'a Graph) -> Result<Self> {
        let used = || graph.attributes.used_columns();
        let find = |name: &str| {
            used()
                .find(|column| column.schema.name == name)
                .or_else(|| used().find(|column| column.schema.is_named(name)))
                .or_else(|| {
                    used().find(|column| {
                        name.trim()
                            .parse()
                            .ok()
                            .is_some_and(|number| column.schema.number == Some(number))
                    })
                })
        };
        let refusal =
            |problem: String, remedy: String| Error::input(problem, remedy).about(Setting::View);
        let find_all = |names: &str| -> Result<Vec<Column<'a>>> {
            let require = |name: &str| {
                find(name).ok_or_else(|| {
                    let known = quoted_list(used().map(|column| &column.schema.name), 30);
                    let problem = format!("no column in use is named {}", quoted(name));
                    refusal(problem, format!("Those in use are: {known}."))
                })
            };
            find(names).map_or_else(|| names.split(',').map(require).collect(), |one| Ok(vec![one]))
        };
        match (find_all(text), text.rsplit_once('@')) {
            (Ok(columns), _) => Ok(Self::usual(columns)),
            (Err(error), None) => Err(error),
            (_, Some((names, "linear"))) => Ok(Self {
                columns: find_all(names)?,
                kernel: ColumnKernel::Linear,
                is_added: false,
            }),
            (_, Some((names, bandwidth))) => match bandwidth.trim().parse() {
                Ok(bandwidth @ 0.01..=100.0) => Ok(Self {
                    columns: find_all(names)?,
                    kernel: ColumnKernel::Gaussian(bandwidth),
                    is_added: true,
                }),
                _ => Err(refusal(
                    format!("{} is no bandwidth", quoted(bandwidth)),
                    "After the @, give a number from 0.01 to 100, or `linear`.".to_owned(),
                )),
            },
        }
    }
}
