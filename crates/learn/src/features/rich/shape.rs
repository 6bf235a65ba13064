//! Measurements of a page's layout, which need no language.

use garimpo_base::hash::hash;
use garimpo_page::{Layout, Page, Region, Tag, is_picture};
use rustc_hash::{FxHashMap, FxHashSet};

use super::measures::Measures;

/// How much of the page's own text around the heading counts as near it.
const NEAR_BYTES: usize = 600;
/// The distance to what the page does not have.
const FAR: usize = 20_000;
const PARAGRAPH_BYTES: usize = 150;
const LABEL_BYTES: usize = 30;

pub fn measure(measures: &mut Measures, page: &Page, layout: &Layout) {
    let shape = Shape::new(page, layout);
    shape.text(measures);
    shape.cards(measures);
    shape.quantities(measures);
    shape.links(measures);
    shape.pictures(measures);
    shape.forms(measures);
}

struct Shape<'a> {
    page: &'a Page,
    layout: &'a Layout,
    /// The bytes of the page's own text before each run, then in all.
    own_before: Vec<usize>,
    /// Where the heading starts in the text.
    top: usize,
}

impl<'a> Shape<'a> {
    fn new(page: &'a Page, layout: &'a Layout) -> Self {
        let mut own_before = vec![0];
        for (run, (text, element)) in page.runs.iter().enumerate() {
            own_before.push(own_before[run] + if layout.is_own(*element) { text.len() } else { 0 });
        }
        let top = layout.heading.map_or(0, |heading| page.elements[heading].text.start);
        Self { page, layout, own_before, top }
    }

    fn own_bytes(&self) -> usize {
        self.own_before[self.page.runs.len()]
    }

    /// How much of the page's own text lies between the heading and this byte.
    fn distance(&self, offset: usize) -> usize {
        let own = |at| self.own_before[self.page.runs.partition_point(|run| run.0.end <= at)];
        own(offset).abs_diff(own(self.top))
    }

    fn own_runs(&self) -> impl Iterator<Item = &'a str> {
        let own = self.page.runs.iter().filter(|(_, element)| self.layout.is_own(*element));
        own.map(|(text, _)| self.page.text[text.clone()].trim_ascii_start())
    }

    fn is_main(&self, element: usize) -> bool {
        self.layout[element].region.is_content()
    }

    fn main_count(&self, tags: &[Tag]) -> usize {
        let elements = self.page.elements.iter().enumerate();
        elements.filter(|(at, e)| tags.contains(&e.tag) && self.layout.is_own(*at)).count()
    }

    fn text(&self, measures: &mut Measures) {
        let (page, layout, own) = (self.page, self.layout, self.own_bytes());
        let bytes = |wanted: &dyn Fn(usize) -> bool| -> usize {
            page.runs.iter().filter(|run| wanted(run.1)).map(|run| run.0.len()).sum()
        };
        let content = bytes(&|at| layout[at].region != Region::Boilerplate);
        measures.count("own_text", own);
        measures.share("own_text_share", own, content);
        measures.share("card_text_share", bytes(&|at| layout[at].region == Region::Card), content);
        measures.share(
            "link_text_share",
            bytes(&|at| self.is_main(at) && layout[at].is_link),
            content,
        );

        let paragraphs: Vec<_> =
            self.own_runs().map(str::len).filter(|&n| n >= PARAGRAPH_BYTES).collect();
        measures.count("paragraphs", paragraphs.len());
        measures.count("longest_paragraph", self.own_runs().map(str::len).max().unwrap_or(0));
        measures.share("paragraph_share", paragraphs.iter().sum(), own);

        let mut labels = FxHashMap::<&str, usize>::default();
        for label in self.own_runs().filter(|run| (2..=LABEL_BYTES).contains(&run.len())) {
            *labels.entry(label).or_default() += 1;
        }
        let has_digit = |text: &str| text.contains(|c: char| c.is_ascii_digit());
        measures.count("labels", labels.len());
        measures
            .count("labels_with_digits", labels.keys().filter(|label| has_digit(label)).count());
        measures
            .count("labels_with_colon", labels.keys().filter(|label| label.contains(':')).count());
        let repeats = labels.values().filter(|count| **count > 2).sum();
        measures.share("repeated_label_share", repeats, labels.values().sum());
        let digits = self.own_runs().flat_map(str::bytes).filter(u8::is_ascii_digit).count();
        measures.share("digit_share", digits, own);
        measures.count("questions", self.own_runs().filter(|run| run.ends_with('?')).count());

        let heading = layout.heading.map(|heading| page.text_of(heading));
        let is_heading = |run: &&(std::ops::Range<usize>, usize)| {
            Some(page.text[run.0.clone()].trim_ascii_start()) == heading
        };
        measures.count("heading_repeats", page.runs.iter().filter(is_heading).count());
        measures.count("subheadings", self.main_count(&[Tag::H2, Tag::H3, Tag::H4]));
        measures.count("table_rows", self.main_count(&[Tag::Tr, Tag::Dt]));
        measures.count("dates", self.main_count(&[Tag::Time]));
    }

    fn cards(&self, measures: &mut Measures) {
        let cards = || self.layout.cards.iter().map(|&card| &self.page.elements[card]);
        let mut kinds = FxHashMap::<_, usize>::default();
        cards().for_each(|card| *kinds.entry(card.kind).or_default() += 1);
        measures.count("cards", cards().count());
        measures.count("like_cards", kinds.into_values().max().unwrap_or(0));
        let first = cards().map(|card| card.text.start).find(|start| *start >= self.top);
        let before = first.map(|start| self.distance(start));
        let rest = self.distance(self.page.text.len());
        measures.count("text_before_cards", before.unwrap_or(FAR).min(FAR));
        measures.share("text_before_cards_share", before.unwrap_or(rest), rest);
    }

    fn quantities(&self, measures: &mut Measures) {
        let (page, layout) = (self.page, self.layout);
        let found: Vec<_> = page
            .quantities()
            .iter()
            .map(|found| (page.element_at(found.amount.start), found))
            .filter(|(element, _)| layout[*element].region != Region::Boilerplate)
            .collect();
        let names = [
            (
                true,
                [
                    "own_prices",
                    "other_prices",
                    "prices_near_heading",
                    "price_distance",
                    "price_steps",
                    "like_prices",
                    "first_price_is_own",
                ],
            ),
            (
                false,
                [
                    "own_areas",
                    "other_areas",
                    "areas_near_heading",
                    "area_distance",
                    "area_steps",
                    "like_areas",
                    "first_area_is_own",
                ],
            ),
        ];
        for (is_price, [own_name, other_name, near, distance, steps, like, first]) in names {
            let all = || found.iter().filter(|(_, found)| found.is_price() == is_price);
            let own = || all().filter(|(element, _)| layout.is_own(*element));
            let amounts: FxHashSet<_> =
                own().map(|(_, found)| &page.text[found.amount.clone()]).collect();
            measures.count(own_name, amounts.len());
            measures.count(other_name, all().count() - own().count());
            let distances = || own().map(|(_, found)| self.distance(found.amount.start));
            measures.count(near, distances().filter(|bytes| *bytes <= NEAR_BYTES).count());
            measures.count(distance, distances().min().unwrap_or(FAR).min(FAR));
            measures.count(steps, self.steps_to(own().map(|(element, _)| *element)));

            // Amounts that one line of a template wrote mean a listing page, even with no card seen.
            let mut places = FxHashMap::<_, FxHashSet<&str>>::default();
            for (element, found) in all() {
                let path = page
                    .lineage(*element)
                    .take(3)
                    .fold(0, |path, at| hash((path, page.elements[at].kind)));
                places.entry(path).or_default().insert(&page.text[found.amount.clone()]);
            }
            measures.count(like, places.values().map(FxHashSet::len).max().unwrap_or(0));
            let next = all().find(|(_, found)| found.amount.start >= self.top);
            measures.flag(first, next.is_some_and(|(element, _)| layout.is_own(*element)));
        }
    }

    /// How far up from the heading one must go to take in one of these elements, at most 10.
    fn steps_to(&self, elements: impl Iterator<Item = usize>) -> usize {
        let elements: Vec<_> = elements.collect();
        let holds_one =
            |up: usize| elements.iter().any(|at| (up..self.page.elements[up].end).contains(at));
        let steps = |heading| self.page.ancestors(heading).take(10).position(holds_one);
        self.layout.heading.and_then(steps).unwrap_or(10)
    }

    fn links(&self, measures: &mut Measures) {
        let links = || self.page.links.iter();
        let numbers: FxHashSet<u16> = links().filter_map(|link| link.anchor.parse().ok()).collect();
        let in_a_row = numbers.iter().filter(|&&n| n > 0 && numbers.contains(&(n - 1))).count();
        measures.count("pager_links", in_a_row + usize::from(numbers.contains(&2)));
        let in_main = links().filter(|link| link.element.is_some_and(|at| self.is_main(at)));
        let (pictures, pages): (Vec<_>, Vec<_>) = in_main.partition(|link| is_picture(&link.url));
        measures.count(
            "main_links",
            pages.iter().map(|link| link.url.as_str()).collect::<FxHashSet<_>>().len(),
        );
        measures.count("picture_links", pictures.len());
    }

    fn pictures(&self, measures: &mut Measures) {
        let (page, layout) = (self.page, self.layout);
        let images = || (0..page.elements.len()).filter(|&at| page.elements[at].tag == Tag::Img);
        let own = || images().filter(|&at| layout.is_own(at));
        measures.count("own_images", own().count());
        measures.share(
            "own_image_share",
            own().count(),
            images().filter(|&at| layout[at].region != Region::Boilerplate).count(),
        );
        // A gallery is a block of pictures with next to no text.
        let mut galleries = FxHashMap::<usize, usize>::default();
        for image in own() {
            let wordless = page
                .ancestors(image)
                .take(8)
                .take_while(|&up| page.elements[up].text.len() <= LABEL_BYTES);
            *galleries.entry(wordless.last().unwrap_or(image)).or_default() += 1;
        }
        let near = |at: usize| self.distance(page.elements[at].text.start) <= NEAR_BYTES;
        let largest =
            galleries.iter().filter(|(at, _)| near(**at)).map(|(_, images)| *images).max();
        measures.count("gallery_near_heading", largest.unwrap_or(0));
        measures.count("gallery", galleries.into_values().max().unwrap_or(0));
    }

    fn forms(&self, measures: &mut Measures) {
        let page = self.page;
        // A `select` is itself boilerplate, so its place is its parent's.
        let in_main = |at: usize| page.elements[at].parent.is_some_and(|up| self.is_main(up));
        let controls = Vec::from_iter(
            (0..page.elements.len()).filter(|&at| page.control_kind(at).is_some() && in_main(at)),
        );
        let of_kind =
            |kinds| controls.iter().copied().filter(move |&at| page.is_control(at, kinds));
        let count = |kinds| of_kind(kinds).count();
        measures.count("choice_fields", count(&["select"]));
        measures.count("check_fields", count(&["checkbox"]));
        measures.count("message_fields", count(&["textarea"]));
        measures.count("contact_fields", count(&["email", "tel"]));
        let names = Vec::from_iter(controls.iter().map(|&at| {
            let get = |name| page.attribute(&page.elements[at], name).unwrap_or("");
            (at, ["name", "id", "class"].map(get).join(" ").to_ascii_lowercase())
        }));
        let named = |words: &'static [&str]| {
            let fitting =
                names.iter().filter(|(_, name)| words.iter().any(|word| name.contains(word)));
            fitting.map(|(at, _)| *at)
        };
        measures.count("quantity_fields", named(&["qty", "quantity", "quantidade"]).count());
        let carts: Vec<_> = named(&["cart", "basket", "buy", "comprar"]).collect();
        measures.count("cart_buttons", carts.len());
        measures.count("cart_steps", self.steps_to(carts.into_iter()));
        measures.count("button_steps", self.steps_to(of_kind(&["button", "submit"])));
    }
}
