//! What kind of entity a page shows, on what terms, and whether it is still to be had.

use std::sync::LazyLock;

use garimpo_page::text::quantities;
use regex::Regex;
use rustc_hash::FxHashSet;

use super::content::{Cell, Content};
use super::title::own_part;
use crate::{Availability, Transaction};
use garimpo_page::text::title_parts;
use garimpo_page::text::{Words, bare, plain, word_count};

/// How many cells from the heading a badge, and a notice or a labelled state, may stand.
const BADGE_REACH: usize = 8;
const NOTICE_REACH: usize = 60;

static PROPERTY: Words = Words::new(
    "imovel, imoveis, apartamento*, apto, casa, sobrado, cobertura, terreno, lote, moradia, \
     quartos, dormitorio*, banheiro*, condominio, iptu, aluguel, locacao, imobiliaria, \
     property, properties, real estate, apartment*, house, townhouse, penthouse, flat, villa, floor area, dorms, area util, area privativa, condo, bedroom*, beds, \
     bathroom*, baths, for rent, to let, for sale, mls, sqft, sq ft, acres, a venda, \
     inmueble*, piso, vivienda*, departamento, habitaciones, banos, alquiler, en venta, \
     appartement*, maison, chambres, immobili*, wohnung*, wohnflache, zimmer, kaltmiete, \
     kaufpreis, woning*, slaapkamer*, te koop, te huur, mieszkani*, nieruchomos*, pokoje, \
     powierzchnia, byt, bytu, nemovitost*, квартир*, недвижимост*, м2, 物件, 間取り, 不動産",
);
static VEHICLE: Words = Words::new(
    "veiculo, cambio, combustivel, quilometragem, mileage, transmission, gearbox, kilometraje",
);
static BUY: Words = Words::new(
    "add to cart, add to bag, add to basket, buy now, buy it now, adicionar ao carrinho, \
     adicionar a sacola, comprar agora, anadir al carrito, agregar al carrito, \
     ajouter au panier, in den warenkorb, aggiungi al carrello, in winkelwagen, do koszyka",
);
static SALE: Words = Words::new(
    "venda, vende, vende-se, vendo, comprar, for sale, to buy, sell, venta, vente, a vendre, vendita, \
     kaufen, kauf, kaufpreis, verkauf, te koop, vraagprijs, koopprijs, sprzedaz, sprzedam, prodej, \
     продаж*, продам, 販売価格, 中古, 購入",
);
static RENT: Words = Words::new(
    "aluguel, alugar, aluga, aluga-se, alugo, locacao, arrendar, arrendamento, temporada, rent, \
     rental, to let, for lease, alquiler, arriendo, renta, a louer, loyer, affitto, miete, mieten, \
     kaltmiete, mietpreis, vermieten, te huur, huren, huurprijs, wynajem, wynajecia, pronajem, \
     аренд*, оренд*, 賃貸物件, 賃貸マンション, 賃貸アパート",
);
static REPORT: Words = Words::new(
    "report, problem*, reason, denunci*, reportar, motivo*, irregular*, signaler, segnala, melden",
);
/// Other links that say "for sale" are a menu's.
static TAG_NAMES: Words = Words::new("breadcrumb*, status, label, labels, badge*");
static STATE_LABEL: Words = Words::new(
    "status, property status, listing status, situacao, estado, availability, disponibilidade, \
     disponibilidad, stock, estoque, statut, stato",
);
static STATES: [(Availability, Words); 6] = [
    (
        Availability::Sold,
        Words::new(
            "sold, rented, leased, vendido, vendida, alugado, alugada, locado, arrendado, \
             imovel vendido, imovel alugado, alquilado, alquilada, vendu, loue, venduto, \
             affittato, verkauft, vermietet, verkocht, verhuurd, sprzedane, prodano, продано, 成約済",
        ),
    ),
    (
        Availability::Withdrawn,
        Words::new(
            "withdrawn, off market, off the market, discontinued, no longer available, \
             listing expired, listing removed, imovel indisponivel, anuncio finalizado, \
             anuncio encerrado, anuncio expirado, anuncio inativo, anuncio desativado, \
             fora de linha, descontinuado, ogłoszenie nieaktualne, 掲載終了",
        ),
    ),
    (
        Availability::Reserved,
        Words::new(
            "reserved, under offer, under contract, sale pending, pending, contingent, sold stc, \
             sale agreed, let agreed, reservado, reservada, reserviert, sous compromis, onder bod, \
             verkocht onder voorbehoud, rezervovano",
        ),
    ),
    (
        Availability::OutOfStock,
        Words::new(
            "out of stock, sold out, currently unavailable, esgotado, produto esgotado, \
             produto indisponivel, fora de estoque, sem estoque, agotado, sin stock, \
             rupture de stock, epuise, esaurito, ausverkauft, uitverkocht",
        ),
    ),
    (Availability::PreOrder, Words::new("pre-order, preorder, pre-venda, preventa")),
    (
        Availability::InStock,
        Words::new("in stock, em estoque, en stock, hay existencias, auf lager, op voorraad"),
    ),
];
/// A sentence about this very advert: "this property has been sold".
static NOTICE: LazyLock<Regex> = LazyLock::new(|| {
    let this = "this|the|est[ea]|ess[ea]|o|el|cet(?:te)?|ce|quest[oa']|diese[rs]?|dit|deze|to|ta";
    let advert = "property|listing|home|house|apartment|flat|advert|ad|advertisement|item|product|\
        vehicle|car|imovel|anuncio|apartamento|casa|produto|veiculo|inmueble|propiedad|aviso|\
        publicacion|producto|bien|annonce|produit|immobile|annuncio|objekt|angebot|anzeige|\
        immobilie|wohnung|pand|woning|advertentie|ogłoszenie|oferta";
    let between = "you are looking for|you requested|que voce procura|has|is|was|been|now|already|\
        sadly|ja|foi|esta|se encontra|encontra-se|ya|ha|sido|fue|se|a|ete|est|deja|e|stat[oa]|\
        gia|wurde|ist|bereits|leider|reeds|zostało|jest|juz";
    let sold = "sold|rented|let|leased|vendid[oa]|alugad[oa]|locad[oa]|arrendad[oa]|alquilad[oa]|\
        vendue?|louee?|vendut[oa]|verkauft|vermietet|verkocht|verhuurd";
    let withdrawn = "no longer (?:available|listed|active|on the market|for sale|for rent)|removed|\
        withdrawn|expired|deleted|discontinued|taken off the market|off the market|\
        nao esta mais (?:disponivel|publicado|ativo|a venda)|nao se encontra mais disponivel|\
        ja nao esta disponivel|removid[oa]|retirad[oa]|desativad[oa]|encerrad[oa]|finalizad[oa]|\
        expirou|ya no esta (?:disponible|publicad[oa])|n.est plus disponible|\
        non e piu disponibile|nicht mehr verfugbar|deaktiviert|niet meer beschikbaar|\
        nieaktualn[ea]|nie jest juz dostepn[ea]";
    let opening = "^(?:(?:sorry|unfortunately|oops|ops|desculpe|infelizmente|que pena|lo sentimos|atencao)[,.!:]* )*";
    let ending = r"(?:$|[.!,;]| [-–—]| (?:on|em|el|by the|pelo anunciante|and|e|y|or|ou|o|from|do|da|for sale|para venda) )";
    let pattern = format!(
        "{opening}(?:{this}) (?:{advert})(?: (?:{between}))* (?:({sold})|{withdrawn}){ending}"
    );
    Regex::new(&pattern).expect("a valid pattern")
});

/// Whether the page speaks as an advert for real estate does, and not as a shop.
pub fn is_property(content: &Content) -> bool {
    let cells = || content.near(150).into_iter().map(|at| &content.cells[at]);

    let has_area = cells().any(|cell| {
        !cell.is_link
            && word_count(&cell.text) <= 8
            && quantities(&cell.text).any(|found| !found.is_price())
    });
    // A router's description speaks of houses too, so prose counts only beside a name or a label.
    let is_named = PROPERTY.are_in(&content.heading_text());
    let trusts_prose = is_named
        || has_area
        || PROPERTY.are_in(&content.title)
        || cells().any(|cell| {
            !cell.is_link && word_count(&cell.text) <= 8 && PROPERTY.are_in(&cell.text)
        });
    let texts = cells()
        .filter(|cell| !cell.is_link && trusts_prose)
        .map(|cell| &cell.text)
        .chain([&content.title]);
    let cues: FxHashSet<_> = texts
        .flat_map(|text| PROPERTY.find_all(text).map(move |cue| &text[cue]))
        .take(100)
        .collect();
    let is_shop = cells().any(|cell| BUY.are_in(&cell.text));
    let is_vehicle = cells().filter(|cell| !cell.is_link && VEHICLE.are_in(&cell.text)).count() > 1;
    cues.len() + usize::from(is_named || has_area)
        >= if is_shop || is_vehicle && !is_named { 7 } else { 2 }
}

/// Sale or rent, if `text` has words for only one of them.
pub fn transaction_in(text: &str) -> Option<Transaction> {
    match (SALE.are_in(text), RENT.are_in(text)) {
        (true, false) => Some(Transaction::Sale),
        (false, true) => Some(Transaction::Rent),
        _ => None,
    }
}

pub fn transaction(content: &Content) -> Option<Transaction> {
    let tags = || {
        let near = content.near(12).into_iter().map(|at| &content.cells[at]);
        let tags = near.filter(|cell| {
            word_count(&cell.text) <= if cell.is_link { 7 } else { 4 }
                && !cell.is_control
                && !cell.is_hidden
                && (!cell.is_link || content.is_named(cell.element, &TAG_NAMES))
        });
        transaction_in(&tags.map(|cell| &*cell.text).collect::<Vec<_>>().join("\n"))
    };
    let is_tag = |part: &&str| SALE.are_all_of(part) || RENT.are_all_of(part);
    let path = || {
        let path = percent_encoding::percent_decode_str(content.page.url.as_ref()?.path());
        transaction_in(&plain(&path.decode_utf8_lossy()).replace(['-', '_'], " "))
    };
    transaction_in(&content.heading_text())
        .or_else(|| transaction_in(own_part(content)))
        .or_else(|| title_parts(&content.title).into_iter().filter(is_tag).find_map(transaction_in))
        .or_else(path)
        .or_else(tags)
}

pub fn availability(content: &Content, is_property: bool) -> Option<Availability> {
    let is_shown = |cell: &Cell| !cell.is_hidden && !cell.is_link && !cell.is_struck;
    let mut near = content.near(NOTICE_REACH);
    near.retain(|&at| is_shown(&content.cells[at]));
    // A form for reporting an advert offers "it has been sold" as a reason.
    let is_reason = |at: usize| {
        content.cells[at.saturating_sub(4)..at]
            .iter()
            .any(|cell| !cell.is_link && REPORT.are_in(&cell.text))
    };
    let said = near
        .iter()
        .filter(|&&at| !is_reason(at))
        .map(|&at| &content.cells[at])
        .filter(|cell| !cell.is_control);
    if let Some(ended) = said.map(|cell| &cell.text).chain(&content.banners).find_map(|t| notice(t))
    {
        return Some(ended);
    }
    let can_buy = content.cells.iter().any(|cell| !cell.is_hidden && BUY.are_in(&cell.text));
    let mut states = near.into_iter().filter_map(|at| state_at(content, at)).filter(|state| {
        let is_of_stock = matches!(
            state,
            Availability::InStock | Availability::OutOfStock | Availability::PreOrder
        );
        !(is_property && is_of_stock)
    });
    // Templates carry every badge and let a style sheet show one.
    let first = states.next()?;
    let is_at_odds = can_buy && !matches!(first, Availability::InStock | Availability::PreOrder);
    (states.all(|state| state == first) && !is_at_odds).then_some(first)
}

fn notice(text: &str) -> Option<Availability> {
    let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
    let found = NOTICE.captures(text).filter(|_| word_count(text) <= 30)?;
    // "The property has been sold? Tell us."
    let sentence = text.split_inclusive(['.', '!', '?']).next()?;
    let state = if found.get(1).is_some() { Availability::Sold } else { Availability::Withdrawn };
    (!sentence.ends_with('?')).then_some(state)
}

/// The state in a badge by the heading, at an end of the heading, or after a label.
fn state_at(content: &Content, at: usize) -> Option<Availability> {
    let cell = &content.cells[at];
    let state_of = |text: &str| {
        let text = text.trim_matches(|c: char| !c.is_alphabetic());
        STATES.iter().find(|(_, words)| words.are_all_of(text)).map(|(state, _)| *state)
    };
    if content.heading_cells.contains(&at) {
        let mut parts = cell
            .text
            .split(['-', '–', '—', ':', '|', '!', '[', ']', '(', ')', '*'])
            .filter(|part| !bare(part).is_empty());
        return [parts.next(), parts.next_back()].into_iter().flatten().find_map(state_of);
    }
    if let Some((label, value)) = cell.text.split_once(':') {
        return state_of(value).filter(|_| STATE_LABEL.are_all_of(label));
    }
    let state = state_of(&cell.text)?;
    if matches!(state, Availability::InStock | Availability::OutOfStock) {
        return Some(state);
    }
    let is_labelled = content.label(at).is_some_and(|label| STATE_LABEL.are_all_of(&label.text));
    // `120 sold`, or `Sold` over a number, is a count.
    let is_figure = |cell: &Cell| cell.text.contains(|c: char| c.is_ascii_digit());
    let captions = |other: usize| {
        content.cells.get(other).is_some_and(|other| {
            let pair = &content.page.elements[content.common(cell, other)];
            word_count(&other.text) == 0
                && is_figure(other)
                && pair.text.len() <= cell.written.len() + other.written.len() + 2
                && crate::text::sums(&other.text).is_empty()
        })
    };
    let is_badge = content.distance(at) <= BADGE_REACH
        && content.heading.is_some()
        && !captions(at + 1)
        && !captions(at.wrapping_sub(1));
    ((is_labelled || is_badge) && !cell.is_control && !is_figure(cell)).then_some(state)
}
