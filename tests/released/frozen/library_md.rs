use garimpo::{Crawler, Model};

fn main() -> garimpo::Result<()> {
    let model = Model::open("real-estate")?;
    let score =
        model.score_page("<h1>Flat, 2 rooms</h1>", Some("https://agency.example/flat/7"))?;
    println!("{} ({:.2})", score.is_entity, score.probability);

    let found = Crawler::new(&model).max_pages(500).run(&["https://agency.example"], "found")?;
    for entity in found.entities {
        println!("{} {:?}", entity.url, entity.price);
    }
    Ok(())
}
