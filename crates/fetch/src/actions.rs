//! Requests that would change something on a site, or in what it shows us.

use std::sync::LazyLock;

use garimpo_base::Memo;
use garimpo_page::text::{fold, tokens};
use percent_encoding::percent_decode_str;
use regex::Regex;
use url::Url;

const VERBS: &str = "add|remove|delete|update|toggle|adicionar|adicione|remover|\
    excluir|anadir|agregar|eliminar|ajouter|ajout|supprimer|aggiungi|rimuovi|toevoegen|dodaj|usun|hinzufugen|entfernen";
const LISTS: &str = "cart|basket|trolley|quote|wish ?list|wish|watch ?list|short ?list|compare|comparison|\
    favou?rites?|favs?|carrinho|sacola|carrito|cesta|favoritos?|comparar|comparacao|lista de dese[jo]os|panier|favoris|\
    comparateur|warenkorb|merkliste|merkzettel|wunschliste|carrello|preferiti|winkelwagen|koszyka?";
const LEAVING: &str = "(log|sign) ?(out|off)|mylogout|unsubscribe|deconnexion|abmelden|uitloggen|wyloguj|cerrar sesion";
const SETTINGS: &str = "currency|currencies|curr|moeda|moneda|devise|valuta|wahrung";

struct Patterns {
    /// Each matches a whole part of a URL, as words in lower case.
    action: Regex,
    verb: Regex,
    list: Regex,
    /// The name of a parameter that acts whatever its value.
    acting_name: Regex,
    label: Regex,
    personal_name: Regex,
    sending_label: Regex,
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let new = |pattern: String| Regex::new(&format!("^({pattern})$")).expect("a valid pattern");
    let joint = "( ?(to|from|in|ao|aos|a|al|au|aux|do|de|2|item|product|my|the))* ?";
    let edit = format!("({VERBS}){joint}({LISTS})( ?list)?|({LISTS}) ?({VERBS})");
    let switch = format!(
        "(set|switch|change|submit|select) ?({SETTINGS}|lang|language|locale|store|country|region|view)|({SETTINGS}|language) ?(switch|save)|store switch"
    );
    Patterns {
        action: new(format!("([a-z]+ )?({edit}|[a-z]*compare (add|remove) product|{LEAVING}|{switch}|(remove|undo|delete) ?item|buy ?now)( (php|aspx?|html?|jsp?|id|ajax|[0-9]+))*")),
        verb: new(format!("({VERBS}|switch|clear|empty)( ?(item|product|php|aspx?|js|[0-9]+))*")),
        list: new(format!("([a-z]+ )?({LISTS}|{SETTINGS})")),
        acting_name: new(format!("{VERBS}|([a-z]+ )?({SETTINGS})( (id|code))?|wpnonce")),
        label: new(format!(
            "{edit}|add to bag|{LEAVING}|sair|in den warenkorb|in winkelwagen|do koszyka|buy( it)? now|comprar agora|compare|\
             (добавить )?в (корзину|избранное|сравнение)|купить|usd|eur|gbp|brl|cad|aud|chf|pln"
        )),
        personal_name: new(".*(mail|phone|telefon|passw|senha|message|mensagem|mensaje|comment|qty|quantity|quantidade).*|tel|user ?(name)?|login".to_owned()),
        sending_label: new(
            ".*\\b(send|subscribe|sign|log ?in|register|buy now|order now|book|reserve|pay|donate|vote|checkout|call|request|\
             contact|inscrever|assinar|cadastrar|entrar|envoyer|senden|anmelden|bestellen|отправить)\\b.*".to_owned(),
        ),
    }
});

thread_local! {
    static IS_LABEL: Memo<bool> = Memo::default();
}

/// `addToCart_2` gives `add to cart 2`.
fn words(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len());
    for (before, sign) in " ".chars().chain(text.chars()).zip(text.chars()) {
        spaced.extend((before.is_lowercase() && sign.is_uppercase()).then_some(' '));
        spaced.push(sign);
    }
    Vec::from_iter(tokens(&fold(&spaced))).join(" ")
}

/// Whether requesting it would edit a basket, a wish list or a comparison, log out, or switch the
/// currency or the language of later pages. A whole part of the URL must say so, since a product
/// may be called "Garden Cart".
pub fn is_action(url: &Url) -> bool {
    let patterns = &*PATTERNS;
    let path = percent_decode_str(url.path()).decode_utf8_lossy();
    let mut parts = Vec::from_iter(path.split('/').map(words));
    for (name, value) in url.query_pairs() {
        let name = words(&name);
        let is_command = matches!(&*name, "action" | "act" | "do" | "op" | "task" | "acao" | "cmd");
        // A search form sends its currency along with much else.
        let is_short = || url.query_pairs().count() <= 4 || patterns.verb.is_match(&name);
        if patterns.acting_name.is_match(&name) && is_short()
            || is_command && value != "clear" && patterns.verb.is_match(&words(&value))
        {
            return true;
        }
        parts.push(name);
        if !value.starts_with('/') && !value.contains("://") {
            parts.extend(value.split(['/', '.', '|']).map(words));
        }
    }
    let mut from_list = parts.iter().skip_while(|part| !patterns.list.is_match(part));
    parts.iter().any(|part| patterns.action.is_match(part))
        || from_list.any(|part| patterns.verb.is_match(part))
}

/// Whether a link's or a button's whole text announces such an action.
pub fn is_action_label(text: &str) -> bool {
    text.len() <= 60
        && IS_LABEL.with(|memo| memo.get(text, || PATTERNS.label.is_match(&words(text))))
}

/// Whether a form can only search or sort, and cannot send a message, log in or buy.
pub fn is_search(form: &garimpo_page::Form) -> bool {
    let is_personal = |name: &str| PATTERNS.personal_name.is_match(&words(name));
    !form.is_personal
        && !form.fields.iter().any(|field| is_personal(&field.name))
        && !PATTERNS.sending_label.is_match(&words(&form.buttons))
        && !is_action_label(&form.buttons)
        && !form.action.path_segments().into_iter().flatten().any(|part| {
            let part = words(part);
            PATTERNS.sending_label.is_match(&part) || PATTERNS.list.is_match(&part)
        })
        && !is_action(&form.url(None))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn acts(target: &str) -> bool {
        is_action(&Url::parse(&format!("http://a.test{target}")).unwrap())
    }

    #[test]
    fn actions_are_known_on_many_platforms() {
        for target in [
            "/shop?add-to-cart=7",
            "/?add_to_wishlist=7&_wpnonce=a",
            "/cart/add?id=7",
            "/cart/add.js",
            "/cart/clear",
            "/basket/add/19/",
            "/checkout/cart/add/uenc/aHR0/product/5/",
            "/wishlist/index/add/product/5/",
            "/catalog/product_compare/add/product/5/",
            "/cart.php?qty=1&id_product=3&token=a&add",
            "/index.php?route=checkout/cart.add&product_id=4",
            "/a/?action=ADD2BASKET&id=4",
            "/?action=ADD_TO_COMPARE_LIST&id=4",
            "/?action=yith-woocompare-add-product&id=4",
            "/cart/?remove_item=ab12",
            "/addToCart.aspx?id=4",
            "/account/logout",
            "/my-account/customer-logout/",
            "/wp-login.php?action=logout",
            "/index.php?mylogout",
            "/carrinho/adicionar/4",
            "/?currency=EUR",
            "/directory/currency/switch/currency/EUR/",
            "/?SubmitCurrency=1&id_currency=2",
            "/i18n/setlang/",
            "/cart.php?action=add&product_id=4",
        ] {
            assert!(acts(target), "{target}");
        }
    }

    #[test]
    fn pages_that_only_sound_so_are_not() {
        for target in [
            "/product/garden-cart-310",
            "/cart",
            "/wishlist/",
            "/comprar/casa",
            "/buy/",
            "/shop/add-ons/",
            "/store/set",
            "/store/bags/empty-bag",
            "/product/custom-add-to-cart-button-plugin",
            "/search?deal=buy&order=price",
            "/catalogue/x_1/reviews/",
            "/bags/clear-bag",
            "/store/clear",
            "/list?order=price&dir=asc&filter=clear",
            "/catalog/filter/clear/apply/",
            "/login?next=/cart/add",
        ] {
            assert!(!acts(target), "{target}");
        }
    }
}
