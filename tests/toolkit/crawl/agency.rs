//! A small generated agency that the bundled model understands, for tests to vary.

use crate::mock::Reply;

pub const PER_PAGE: usize = 6;
const STREETS: [&str; 7] = ["Centro", "Boa Vista", "Jardins", "Aurora", "Lagoa", "Torre", "Graças"];

#[derive(Clone, Copy)]
pub struct Agency {
    pub flats: usize,
    pub news: usize,
    /// The target of a flat, from its number.
    pub address: fn(usize) -> String,
}

pub fn title(flat: usize) -> String {
    format!("Apartamento com {} quartos à venda, {}", 1 + flat % 4, STREETS[flat % 7])
}

pub fn price(flat: usize) -> String {
    format!("R$ {}.000,00", 300 + 7 * flat)
}

pub fn framed(title: &str, body: &str) -> String {
    format!(
        "<!doctype html><title>{title}</title><nav><a href=/>Início</a> <a href=/noticias>Notícias</a> \
         <a href=/sobre>Sobre</a> <a href=/imoveis>Imóveis</a></nav><main>{body}</main><footer>Creci 123</footer>"
    )
}

pub fn advert(flat: usize) -> String {
    format!(
        "<div class=advert><h1>{}</h1><p class=price>{}</p><div class=gallery><img src=a.jpg><img src=b.jpg>\
         <img src=c.jpg></div><ul class=facts><li>{} m²<li>{} quartos<li>2 banheiros<li>1 vaga<li>Código {}</ul>\
         <h2>Descrição</h2><p>Apartamento bem iluminado, com varanda, sala para dois ambientes, cozinha planejada \
         e área de serviço. O prédio tem piscina, elevador e portaria. Unidade {}.</p>\
         <form><input name=nome><input name=email><textarea></textarea><button>Agendar visita</button></form></div>",
        title(flat),
        price(flat),
        48 + flat,
        1 + flat % 4,
        7000 + flat,
        101 + flat,
    )
}

impl Agency {
    pub fn new(flats: usize, news: usize) -> Self {
        Self { flats, news, address: |flat| format!("/imovel/{}", 7000 + flat) }
    }

    pub fn targets(&self) -> impl Iterator<Item = String> + use<> {
        (0..self.flats).map(self.address)
    }

    pub fn truth(&self) -> String {
        self.targets().enumerate().map(|(flat, target)| format!("{target}\t{flat}\n")).collect()
    }

    pub fn cards(&self, flats: impl Iterator<Item = usize>) -> String {
        let card = |flat| {
            let href = (self.address)(flat);
            format!(
                "<div class=card><a href='{href}'><img src=t.jpg><h3>{}</h3></a>{}</div>",
                title(flat),
                price(flat)
            )
        };
        format!(
            "<h1>Imóveis à venda</h1><div class=cards>{}</div>",
            flats.map(card).collect::<String>()
        )
    }

    pub fn html(&self, target: &str) -> Option<String> {
        let number = |prefix| {
            target.strip_prefix(prefix).and_then(|number: &str| number.parse::<usize>().ok())
        };
        if let Some(flat) = self.targets().position(|address| address == target) {
            Some(framed(&title(flat), &advert(flat)))
        } else if let Some(page) =
            number("/imoveis?pagina=").or((target == "/imoveis").then_some(1))
        {
            let mut body = self.cards((page - 1) * PER_PAGE..(page * PER_PAGE).min(self.flats));
            if page * PER_PAGE < self.flats {
                body += &format!("<a href='/imoveis?pagina={}'>Próxima</a>", page + 1);
            }
            Some(framed("Imóveis", &body))
        } else if let Some(story) = number("/noticias/") {
            let text = format!(
                "A câmara votou ontem a lei {} sobre o calendário das feiras. ",
                5000 + story
            );
            Some(framed(
                "Notícia",
                &format!("<article><h1>Feiras mudam de dia</h1><p>{}</article>", text.repeat(5)),
            ))
        } else {
            let body = match target {
                "/" => "<h1>Bem-vindo</h1>".to_owned(),
                "/sobre" => "<h1>Quem somos</h1><p>Uma empresa de família.".to_owned(),
                "/noticias" => (0..self.news)
                    .map(|story| format!("<p><a href=/noticias/{story}>Leia</a>"))
                    .collect(),
                _ => return None,
            };
            Some(framed("Imobiliária Sol", &body))
        }
    }

    pub fn answer(&self, target: &str) -> Reply {
        self.html(target).map_or_else(|| Reply::status(404), Reply::html)
    }
}
