//! Groups of documents: `clusters.csv`, and a section for any report.

use std::path::Path;

use garimpo_base::{Result, counted, files};
use garimpo_topic::cluster::{Group, Grouping, Member, SAMPLE};

use super::plot::Scatter;
use super::{Document, Lines, Table};

/// Writes `clusters.csv`: a row for each document, by group and most central first.
pub fn write_csv(grouping: &Grouping, folder: &Path) -> Result<()> {
    let members = members(grouping);
    let table = Table::new()
        .text("path", members.iter().map(|(_, member)| &member.name))
        .counts("cluster", members.iter().map(|(number, _)| *number))
        .counts("representative", members.iter().map(|(_, m)| usize::from(m.is_representative)));
    files::write(&folder.join("clusters.csv"), table.csv())
}

/// A row for each group.
pub fn table(grouping: &Grouping) -> Table {
    let groups = &grouping.groups;
    Table::new()
        .counts("cluster", 1..=groups.len())
        .counts("documents", groups.iter().map(|group| group.members.len()))
        .text("words", groups.iter().map(|group| group.words.join(", ")))
}

/// The groups, their map and their representatives, to go under a heading of the caller's.
pub fn section(document: &mut Document, grouping: &Grouping) {
    let languages: Vec<_> = grouping.languages.iter().map(|language| language.name()).collect();
    document.paragraph(format!(
        "{} in {}, each named by the words that most set it apart. Language: {}.",
        counted(grouping.document_count(), "document"),
        counted(grouping.groups.len(), "group"),
        languages.join(", ")
    ));
    document.table("clusters", &table(grouping));
    map(document, grouping);

    document.paragraph("Read the documents below first: they are the most central of their group.");
    for (number, group) in (1..).zip(&grouping.groups) {
        let size = counted(group.members.len(), "document");
        let chosen = group.members.iter().filter(|member| member.is_representative);
        document
            .subheading(&format!("Cluster {number}: {} ({size})", group.name()))
            .links(chosen.map(|member| (&*member.title, &*member.name)));
    }
    if !grouping.trials.is_empty() {
        choice(document, grouping);
    }
}

fn map(document: &mut Document, grouping: &Grouping) {
    let add = |plot: Scatter, group: &Group| {
        let places = group.members.iter().filter_map(|member| member.place);
        plot.series(&group.name(), places.map(|[x, y]| (x.into(), y.into())))
    };
    let plot = grouping.groups.iter().fold(Scatter::new("The clusters"), add);
    let shown = if grouping.document_count() > SAMPLE {
        format!("one of a sample of up to {SAMPLE} documents")
    } else {
        "a document".to_owned()
    };
    document.plot("clusters", plot.svg()).paragraph(format!(
        "Each dot is {shown}, drawn near those most like it. Long distances and the axes mean nothing."
    ));
}

fn choice(document: &mut Document, grouping: &Grouping) {
    let trials = || grouping.trials.iter().map(|trial| (trial.count as f64, trial));
    let chosen = trials().filter(|(_, trial)| trial.count == grouping.groups.len());
    let plot = Lines::new("Quality by number of groups", "groups", "score")
        .series("chosen", chosen.map(|(count, trial)| (count, trial.modularity)))
        .series("modularity", trials().map(|(count, trial)| (count, trial.modularity)))
        .series("blur", trials().map(|(count, trial)| (count, trial.blur.min(1.0))));
    document
        .subheading("The number of groups")
        .paragraph(
            "Modularity is high when like documents share a group. Blur is high when two of the \
             groups run into each other. Among the numbers with little blur, the smallest that \
             comes near the best modularity was chosen. `toolkit cluster --clusters K` sets another.",
        )
        .plot("cluster-count", plot.svg());
}

/// Every document with the number of its group.
fn members(grouping: &Grouping) -> Vec<(usize, &Member)> {
    let groups = (1..).zip(&grouping.groups);
    groups.flat_map(|(number, group)| group.members.iter().map(move |m| (number, m))).collect()
}
