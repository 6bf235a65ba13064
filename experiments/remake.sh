#!/usr/bin/env bash
# Remakes the reports under reports/: all of them, or those named.
#   experiments/remake.sh TOOLKIT DATA [NAME...]
# DATA holds the corpora under pages/, the saved sites under sites/, and subjects under topical/.
set -euo pipefail

toolkit=${1:?give the toolkit binary, then the data folder}
data=${2:?give the data folder}
shift 2
here=$(dirname "$0")
scratch=$(mktemp -d)
server=
trap '[ -z "$server" ] || kill "$server"; rm -rf "$scratch"' EXIT

# A corpus with real anchors: the real-estate sites, crawled breadth-first. A site is named by its
# port, so the ports are fixed to keep the corpus the same.
crawl_into_corpus() {
    local port=18700 site url
    [ ! -d "$scratch/crawled" ] || return 0
    ln -s "$(realpath "$data/pages")" "$scratch/pages"
    for site in augustoseixas condominiosnapraia estatik gadura homez roofandassets; do
        port=$((port + 1))
        mkfifo "$scratch/$site.url"
        "$toolkit" serve "$data/sites/$site" --port $port >"$scratch/$site.url" 2>/dev/null &
        server=$!
        read -r url <"$scratch/$site.url" || { echo "cannot serve $site on port $port" >&2; exit 1; }
        "$toolkit" crawl "$url" --strategy bfs --delay 0 --out "$scratch/$site" >/dev/null
        kill "$server"
        server=
        "$toolkit" corpus import "$scratch/$site" --truth "$data/sites/$site/entities.tsv" \
            --out "$scratch/crawled"
    done
}

[ $# -gt 0 ] || set -- real-estate gate-corpora thesis-protocol ablations learning-curve \
    random-split anchors labelling labelling-crawls \
    crawl-strategies crawl-parts crawl-dry crawl-thesis topics topic-parts topic-thesaurus
for name; do
    echo "== $name"
    case $name in
    real-estate) input=("$data/pages/real-estate") ;;
    anchors | labelling-crawls) crawl_into_corpus; input=("$here/$name.toml" --data "$scratch") ;;
    *) input=("$here/$name.toml" --data "$data") ;;
    esac
    "$toolkit" eval "${input[@]}" --out "$scratch/report"
    # These are large, and list the corpora's own labels.
    rm -rf "$here/../reports/$name" "$scratch"/report/{predictions,curves}.csv
    mv "$scratch/report" "$here/../reports/$name"
done
