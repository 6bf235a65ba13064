use garimpo_base::Result;
use garimpo_fleet::{Board, Filed, State};
use garimpo_report::Table;
use serde_json::{Value, json};

use super::target::Target;
use crate::cli::terminal;

const ROWS_PRINTED: usize = 40;

/// Count the sites that are waiting, running, done and failed, and say what went wrong
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toolkit fleet status --server nats://queue.example:4222
  toolkit fleet status --name shops --json")]
pub struct Args {
    /// List every site, where by default up to 40 are listed that are running or in trouble
    #[arg(long)]
    all: bool,
    /// Print the counts and every site as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    target: Target,
}

pub async fn run(args: Args) -> Result<()> {
    let board = Board::open(&args.target.connect().await?, &args.target.name).await?;
    let mut sites = board.records().await?;
    if args.json {
        return terminal::print(format_args!("{:#}\n", as_json(&args.target.name, &sites)));
    }
    terminal::print(totals(&sites).terminal())?;
    if !args.all {
        sites.retain(|site| site.record.state == State::Running || site.record.reason.is_some());
        sites
            .sort_by_key(|site| (site.record.state != State::Failed, site.record.reason.is_none()));
    }
    let shown = &sites[..if args.all { sites.len() } else { sites.len().min(ROWS_PRINTED) }];
    if !shown.is_empty() {
        terminal::print(format_args!("\n{}", listing(shown, &board).terminal()))?;
    }
    if shown.len() < sites.len() {
        terminal::note(format_args!("and {} more; see --all", sites.len() - shown.len()));
    }
    Ok(())
}

fn sum(sites: &[Filed], state: State, value: fn(&Filed) -> usize) -> usize {
    sites.iter().filter(|site| site.record.state == state).map(value).sum()
}

fn totals(sites: &[Filed]) -> Table {
    let sums = |value| State::ALL.iter().map(move |state| sum(sites, *state, value));
    Table::new()
        .text("state", State::ALL)
        .counts("sites", sums(|_| 1))
        .counts("requests", sums(|site| site.record.requests))
        .counts("entities", sums(|site| site.record.entities))
}

fn listing(sites: &[Filed], board: &Board) -> Table {
    let records = || sites.iter().map(|site| &site.record);
    let note = |Filed { record, written, .. }: &Filed| match written.elapsed() {
        Ok(silence) if record.state == State::Running && silence > board.order.terms.deadline => {
            format!("its worker has been silent for {} s", silence.as_secs())
        }
        _ => record.reason.clone().unwrap_or_default(),
    };
    Table::new()
        .text("site", records().map(|record| &record.site))
        .text("state", records().map(|record| record.state))
        .text("worker", records().map(|record| record.worker.as_deref().unwrap_or_default()))
        .counts("requests", records().map(|record| record.requests))
        .counts("entities", records().map(|record| record.entities))
        .counts(
            "failures",
            records().map(|record| (record.failures + record.workers_lost) as usize),
        )
        .text("reason", sites.iter().map(note))
}

fn as_json(name: &str, sites: &[Filed]) -> Value {
    let mut status = json!({ "version": 1, "name": name });
    for state in State::ALL {
        status[state.name()] = sum(sites, *state, |_| 1).into();
    }
    let line = |Filed { record, .. }: &Filed| {
        json!({
            "site": record.site,
            "state": record.state,
            "worker": record.worker,
            "requests": record.requests,
            "entities": record.entities,
            "failures": record.failures,
            "workers_lost": record.workers_lost,
            "reason": record.reason,
            "checkpoints": record.saved.as_ref().map_or(0, |saved| saved.pieces),
        })
    };
    status["sites"] = sites.iter().map(line).collect();
    status
}
