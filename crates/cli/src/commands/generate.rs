//! `graphsieve generate`: seeded random graphs.

use std::io::{self, Write};
use std::num::ParseFloatError;

use anyhow::ensure;
use clap::Subcommand;
use graphsieve::generate::{self, ParameterError};
use graphsieve::io::{Format, Writer};
use graphsieve::{Graph, Node};
use serde_json::json;

use super::convert::Destination;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    model: Model,
}

#[derive(clap::Args)]
struct Common {
    #[command(flatten)]
    destination: Destination,
    /// The format to write, if the extension does not say
    #[arg(long, value_name = "FORMAT", visible_alias = "format")]
    to: Option<Format>,
    /// The same seed gives the same graph
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many graphs to write to graph6 or sparse6, with consecutive seeds
    #[arg(long, value_name = "N", default_value_t = 1)]
    count: u64,
}

/// A model's own parameters, and the options that all models take.
#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
struct With<Parameters: clap::Args> {
    #[command(flatten)]
    parameters: Parameters,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Model {
    /// Each pair is an edge with one probability
    Gnp(With<Gnp>),
    /// A uniform graph with a fixed number of edges
    Gnm(With<Gnm>),
    /// G(n, p) with a clique on random nodes
    #[command(alias = "planted")]
    PlantedClique(With<Planted>),
    /// The stochastic block model
    Sbm(With<Blocks>),
    /// Types of nodes, with expected numbers of neighbours between them
    Inhomogeneous(With<Inhomogeneous>),
    /// Expected degrees that follow a power law
    ChungLu(With<ChungLu>),
    /// Preferential attachment
    BarabasiAlbert(With<Attachment>),
    /// A ring with some edges moved: a small world
    WattsStrogatz(With<SmallWorld>),
    /// Points in the unit square, joined when near
    Geometric(With<Geometric>),
    /// A grid or a torus in any dimension
    Grid(With<Grid>),
}

#[derive(clap::Args)]
struct Gnp {
    /// The number of nodes
    #[arg(short, long)]
    nodes: usize,
    /// The chance of each edge
    #[arg(short, long)]
    probability: f64,
}

#[derive(clap::Args)]
struct Gnm {
    /// The number of nodes
    #[arg(short, long)]
    nodes: usize,
    /// The number of edges
    #[arg(short = 'm', long)]
    edges: usize,
}

#[derive(clap::Args)]
struct Planted {
    #[command(flatten)]
    background: Gnp,
    /// The clique's number of nodes
    #[arg(short = 'k', long)]
    size: usize,
}

#[derive(clap::Args)]
struct Blocks {
    /// The nodes in each block, as 50,50
    #[arg(long, required = true, value_delimiter = ',')]
    sizes: Vec<usize>,
    /// The chance of an edge between blocks, as "0.3,0.01;0.01,0.3"
    #[arg(long, required = true, value_delimiter = ';', value_parser = row)]
    probabilities: Vec<Row>,
}

#[derive(clap::Args)]
struct Inhomogeneous {
    /// The nodes of each type, as 200,800
    #[arg(long, required = true, value_delimiter = ',')]
    sizes: Vec<usize>,
    /// How many neighbours of each type (column) each type (row) expects, as "6,4;1,1.5"
    #[arg(long, required = true, value_delimiter = ';', value_parser = row)]
    affinity: Vec<Row>,
}

#[derive(clap::Args)]
struct ChungLu {
    /// The number of nodes
    #[arg(short, long)]
    nodes: usize,
    /// The mean of the expected degrees
    #[arg(long)]
    mean_degree: f64,
    /// The exponent of the power law
    #[arg(long, default_value_t = 2.5)]
    exponent: f64,
}

#[derive(clap::Args)]
struct Attachment {
    /// The number of nodes
    #[arg(short, long)]
    nodes: usize,
    /// The edges that each new node brings
    #[arg(short = 'm', long)]
    attach: usize,
}

#[derive(clap::Args)]
struct SmallWorld {
    /// The number of nodes
    #[arg(short, long)]
    nodes: usize,
    /// Each node's neighbours on the ring, an even number
    #[arg(short = 'k', long)]
    degree: usize,
    /// The chance that an edge moves
    #[arg(short = 'p', long)]
    rewire: f64,
}

#[derive(clap::Args)]
struct Geometric {
    /// The number of nodes
    #[arg(short, long)]
    nodes: usize,
    /// The longest edge
    #[arg(short, long)]
    radius: f64,
}

#[derive(clap::Args)]
struct Grid {
    /// The length of each side, as 30,40
    #[arg(long, required = true, value_delimiter = ',')]
    sides: Vec<usize>,
    /// Wrap every side round
    #[arg(long)]
    periodic: bool,
}

type Row = Box<[f64]>;

fn row(text: &str) -> Result<Row, ParseFloatError> {
    text.split(',').map(|entry| entry.trim().parse()).collect()
}

/// A graph, with what its model knows about it.
struct Sample {
    graph: Graph,
    planted: Vec<Node>,
    perron_eigenvalue: Option<f64>,
}

impl From<Graph> for Sample {
    fn from(graph: Graph) -> Self {
        Self { graph, planted: Vec::new(), perron_eigenvalue: None }
    }
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    match &args.model {
        Model::Gnp(m) => m.write(json, |p, seed| generate::gnp(p.nodes, p.probability, seed)),
        Model::Gnm(m) => m.write(json, |p, seed| generate::gnm(p.nodes, p.edges, seed)),
        Model::PlantedClique(m) => m.write(json, |p, seed| {
            let Gnp { nodes, probability } = p.background;
            let (graph, planted) = generate::planted_clique(nodes, probability, p.size, seed)?;
            Ok(Sample { planted, ..graph.into() })
        }),
        Model::Sbm(m) => m.write(json, |p, seed| {
            generate::stochastic_block_model(&p.sizes, &p.probabilities, seed)
        }),
        Model::Inhomogeneous(m) => m.write(json, |p, seed| {
            let perron_eigenvalue = Some(generate::perron_eigenvalue(&p.sizes, &p.affinity)?);
            let graph = generate::inhomogeneous(&p.sizes, &p.affinity, seed)?;
            Ok(Sample { perron_eigenvalue, ..graph.into() })
        }),
        Model::ChungLu(m) => m.write(json, |p, seed| {
            generate::chung_lu(
                &generate::power_law_weights(p.nodes, p.exponent, p.mean_degree)?,
                seed,
            )
        }),
        Model::BarabasiAlbert(m) => {
            m.write(json, |p, seed| generate::barabasi_albert(p.nodes, p.attach, seed))
        }
        Model::WattsStrogatz(m) => {
            m.write(json, |p, seed| generate::watts_strogatz(p.nodes, p.degree, p.rewire, seed))
        }
        Model::Geometric(m) => {
            m.write(json, |p, seed| Ok(generate::random_geometric(p.nodes, p.radius, seed)?.0))
        }
        Model::Grid(m) => m.write(json, |p, _| generate::grid(&p.sides, p.periodic)),
    }
}

impl<Parameters: clap::Args> With<Parameters> {
    fn write<Made: Into<Sample>>(
        &self,
        json: bool,
        model: impl Fn(&Parameters, u64) -> Result<Made, ParameterError>,
    ) -> anyhow::Result<()> {
        let Common { ref destination, to, seed, count } = self.common;
        let format = destination.prepare(to, None, json)?;
        let draw = |index| model(&self.parameters, seed.wrapping_add(index)).map(Into::into);
        if count == 1 {
            let sample: Sample = draw(0)?;
            destination.write_one(Writer::new(&sample.graph), format)?;
            // A closed pipe ends the command before it claims to have written the graph.
            output::lock().flush()?;
            return Ok(sample.report(format, json)?);
        }
        ensure!(format.is_stream(), "--count needs graph6 or sparse6, as {format} holds one graph");
        destination.write_many(|output| {
            (0..count).try_for_each(|index| {
                let sample: Sample = draw(index)?;
                Writer::new(&sample.graph).write_to(&mut *output, format)?;
                if json {
                    sample.report(format, true)?;
                }
                Ok(())
            })
        })
    }
}

impl Sample {
    fn report(&self, format: Format, json: bool) -> io::Result<()> {
        let (nodes, edges) = (self.graph.node_count(), self.graph.edge_count());
        let first = u32::from(format != Format::EdgeList && !format.is_stream());
        let planted: Vec<String> = self.planted.iter().map(|v| (v + first).to_string()).collect();
        let mut object = json!({"format": format.name(), "nodes": nodes, "edges": edges});
        let mut note = format!("wrote {nodes} nodes and {edges} edges as {format}");
        if !planted.is_empty() {
            note += &format!("; the planted clique is {}", planted.join(" "));
            object["planted"] = planted.into();
        }
        if let Some(value) = self.perron_eigenvalue {
            note += &format!("; the Perron eigenvalue is {value:.6}");
            object["perron_eigenvalue"] = value.into();
        }
        if json {
            return writeln!(output::lock(), "{object}");
        }
        output::note(note);
        Ok(())
    }
}
