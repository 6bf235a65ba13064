//! Whether an entity is still to be had.

use std::sync::LazyLock;

use garimpo_page::Region;
use garimpo_page::text::{Words, bare, prices};
use regex::Regex;

use crate::candidate::Candidate;
use crate::cells::Cells;
use crate::declared::Declared;
use crate::declared::values::last_part;
use crate::{Availability, Fields, Source};

/// How many cells from the heading a badge, and a notice or a labelled state, may stand.
const BADGE_REACH: usize = 8;
const NOTICE_REACH: usize = 60;

pub static BUY: Words = Words::new(
    "add to cart, add to bag, add to basket, buy now, buy it now, adicionar ao carrinho, \
     adicionar a sacola, comprar agora, anadir al carrito, agregar al carrito, \
     ajouter au panier, in den warenkorb, aggiungi al carrello, in winkelwagen, do koszyka, \
     in den einkaufswagen, anadir a la cesta, do kosiku, do kosika, в корзину",
);
static REPORT: Words = Words::new(
    "report, problem*, reason, denunci*, reportar, motivo*, irregular*, signaler, segnala, melden",
);
/// "This item is sold and shipped by…" names the seller.
static SHIPPED: Words = Words::new(
    "shipped, delivered, dispatched, fulfilled, entregue, entregado, enviado, expedie, livre par, \
     spedito, versandt, verzonden",
);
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
             rupture de stock, epuise, esaurito, ausverkauft, uitverkocht, temporarily out of stock, \
             not in stock, unavailable, indisponivel, no disponible, actuellement indisponible, \
             indisponible, attualmente non disponibile, non disponibile, derzeit nicht verfugbar, \
             nicht verfugbar, nicht lieferbar, niedostepny, brak w magazynie, vyprodano, vypredane, \
             nedostupn*, нет в наличии, 在庫切れ, אזל מהמלאי",
        ),
    ),
    (Availability::PreOrder, Words::new("pre-order, preorder, pre-venda, preventa")),
    (
        Availability::InStock,
        Words::new(
            "in stock, em estoque, en stock, hay existencias, auf lager, op voorraad, \
             disponibilita immediata, sofort lieferbar, skladem, na sklade, в наличии, 在庫あり",
        ),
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

pub fn all(
    cells: &Cells,
    declared: &Declared,
    is_property: bool,
    so_far: &Fields,
) -> Vec<Candidate> {
    let is_shown = |at: &usize| {
        let place = cells[*at].place;
        !(place.is_hidden || place.is_link || place.is_struck)
    };
    let banners = (0..cells.len()).filter(|&at| cells[at].place.region == Region::Banner);
    let said = cells.near(NOTICE_REACH).map(|(at, _)| at).chain(banners).filter(is_shown);
    let mut all =
        Vec::from_iter(said.filter(|&at| (2..=30).contains(&cells[at].words)).filter_map(|at| {
            // A form for reporting an advert offers "it has been sold" as a reason.
            let is_reason = || {
                cells[at].place.is_control
                    || cells[at.saturating_sub(4)..at]
                        .iter()
                        .any(|cell| !cell.place.is_link && REPORT.are_in(&cell.text))
            };
            let candidate = Candidate::new(
                notice(&cells[at].text)?.name(),
                Source::Text,
                "a sentence about this advert",
                8.0,
            );
            Some(candidate.when("a reason to report it", is_reason(), -12.0))
        }));

    let near = cells.near(4 * NOTICE_REACH).map(|(at, _)| at).filter(is_shown);
    let badges = Vec::from_iter(
        near.filter_map(|at| state_at(cells, at))
            .filter(|(state, _)| !(is_property && is_of_stock(*state))),
    );
    let can_buy = || {
        cells.iter().any(|cell| {
            cell.words <= 6 && !cell.place.is_hidden && cell.is_main() && BUY.are_in(&cell.text)
        })
    };
    let is_open = |state| matches!(state, Availability::InStock | Availability::PreOrder);
    let states = Vec::from_iter(badges.iter().map(|(state, _)| *state));
    all.extend(badges.into_iter().map(|(state, candidate)| {
        // Templates carry every badge and let a style sheet show one.
        candidate
            .when(
                "beside a badge that says otherwise",
                states.iter().any(|other| *other != state),
                -4.0,
            )
            .when("though it can be bought", !is_open(state) && can_buy(), -4.5)
            .when(
                "and there is no price",
                state == Availability::OutOfStock && so_far.price.is_none(),
                2.0,
            )
            // Templates go on declaring `InStock` under a notice of sale.
            .when("says that the advert has ended", !is_of_stock(state), 1.5)
    }));

    let terms = declared.all(&["availability"]).filter_map(|(source, _, term)| {
        Some((source, term.as_str().or_else(|| term.get("@id")?.as_str())?))
    });
    let terms = terms.chain(
        declared
            .meta(&["product:availability", "og:availability"])
            .map(|term| (Source::OpenGraph, term)),
    );
    let stated = Vec::from_iter(
        terms.filter_map(|(source, term)| Some((source, declared_state(term, is_property)?))),
    );
    all.extend(stated.iter().take(30).map(|&(source, state)| {
        Candidate::new(state.name(), source, "declared", 2.5).when(
            "another variant is in stock",
            !is_open(state) && stated.iter().any(|(_, other)| is_open(*other)),
            -4.0,
        )
    }));
    all
}

fn is_of_stock(state: Availability) -> bool {
    matches!(state, Availability::InStock | Availability::OutOfStock | Availability::PreOrder)
}

pub fn declared_state(term: &str, is_property: bool) -> Option<Availability> {
    Some(match &*last_part(term).to_ascii_lowercase().replace([' ', '_', '-'], "") {
        "instock"
        | "instoreonly"
        | "onlineonly"
        | "limitedavailability"
        | "madetoorder"
        | "availablefororder" => Availability::InStock,
        "soldout" | "sold" if is_property => Availability::Sold,
        "soldout" | "outofstock" | "oos" | "backorder" => Availability::OutOfStock,
        "preorder" | "presale" => Availability::PreOrder,
        "reserved" => Availability::Reserved,
        "discontinued" => Availability::Withdrawn,
        _ => return None,
    })
}

fn notice(text: &str) -> Option<Availability> {
    let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
    let found = NOTICE.is_match(text).then(|| NOTICE.captures(text))??;
    // "The property has been sold? Tell us."
    let sentence = text.split_inclusive(['.', '!', '?']).next()?;
    let state = if found.get(1).is_some() { Availability::Sold } else { Availability::Withdrawn };
    (!sentence.ends_with('?') && !SHIPPED.are_in(sentence)).then_some(state)
}

/// The state that folded text is no more than.
pub fn state_of(text: &str) -> Option<Availability> {
    let text = text.trim_matches(|c: char| !c.is_alphabetic());
    STATES.iter().find(|(_, words)| words.are_all_of(text)).map(|(state, _)| *state)
}

/// The state in a badge by the heading, at an end of the heading, or after a label.
fn state_at(cells: &Cells, at: usize) -> Option<(Availability, Candidate)> {
    let cell = &cells[at];
    let found = |state: Availability, origin, prior| {
        Some((state, Candidate::shown(cells, at, state.name(), origin, prior, -0.4)))
    };
    if cells.heading.contains(&at) {
        let mut parts = cell
            .text
            .split(['-', '–', '—', ':', '|', '!', '[', ']', '(', ')', '*'])
            .filter(|part| !bare(part).is_empty());
        return found(
            [parts.next(), parts.next_back()].into_iter().flatten().find_map(state_of)?,
            "at an end of the heading",
            3.0,
        );
    } else if cell.words > 8 {
        return None;
    } else if let Some((label, value)) = cell.text.split_once(':') {
        return found(state_of(value).filter(|_| STATE_LABEL.are_all_of(label))?, "labelled", 3.5);
    }
    let state = state_of(&cell.text)?;
    // `120 sold`, or `Sold` over a number, is a count.
    let captions = |other: usize| {
        cells.get(other).is_some_and(|figure| {
            figure.words == 0
                && figure.has_digit
                && cells.span(at, other) <= cell.written.len() + figure.written.len() + 2
                && prices(&figure.text).next().is_none()
        })
    };
    let is_count = cell.has_digit || captions(at + 1) || captions(at.wrapping_sub(1));
    if STATE_LABEL.are_all_of(cells.label(at)) && !cell.has_digit {
        found(state, "labelled", 3.5)
    } else if matches!(state, Availability::InStock | Availability::OutOfStock) {
        found(state, "a word on the stock", 3.0)
    } else if cell.distance <= BADGE_REACH
        && !cells.heading.is_empty()
        && !is_count
        && !cell.place.is_control
    {
        found(state, "a badge by the heading", 2.5)
    } else {
        None
    }
}
