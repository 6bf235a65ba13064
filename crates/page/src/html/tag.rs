//! The elements that the parser or a reader treats in their own way, and their categories in the
//! HTML standard.

macro_rules! tags {
    ($($tag:ident = $name:literal,)+) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum Tag {
            $($tag,)+
            /// A web component: its name has a hyphen.
            Custom,
            Other,
        }

        impl Tag {
            /// `name` is in lower case.
            pub(super) fn of(name: &[u8]) -> Self {
                #[allow(non_upper_case_globals)]
                mod names {
                    $(pub const $tag: &[u8] = $name.as_bytes();)+
                }
                match name {
                    $(names::$tag => Self::$tag,)+
                    _ if name.contains(&b'-') => Self::Custom,
                    _ => Self::Other,
                }
            }

            /// Empty for a tag that is not listed here.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$tag => $name,)+
                    Self::Custom | Self::Other => "",
                }
            }
        }
    };
}

macro_rules! is_any {
    ($tag:expr, $($name:ident)+) => { matches!($tag, $(Tag::$name)|+) };
}

tags! {
    A = "a", Abbr = "abbr", Address = "address", Applet = "applet", Area = "area",
    Article = "article", Aside = "aside", B = "b", Base = "base", Basefont = "basefont",
    Bdi = "bdi", Bgsound = "bgsound", Big = "big", Blockquote = "blockquote", Body = "body",
    Br = "br", Button = "button", Caption = "caption", Center = "center", Cite = "cite",
    Code = "code", Col = "col", Colgroup = "colgroup", Data = "data", Dd = "dd", Del = "del",
    Desc = "desc", Details = "details", Dialog = "dialog", Dir = "dir", Div = "div", Dl = "dl",
    Dt = "dt", Em = "em", Embed = "embed", Fieldset = "fieldset", Figcaption = "figcaption",
    Figure = "figure", Font = "font", Footer = "footer", Foreignobject = "foreignobject",
    Form = "form", Frame = "frame", Frameset = "frameset", H1 = "h1", H2 = "h2", H3 = "h3",
    H4 = "h4", H5 = "h5", H6 = "h6", Head = "head", Header = "header", Hgroup = "hgroup",
    Hr = "hr", Html = "html", I = "i", Iframe = "iframe", Img = "img", Input = "input",
    Ins = "ins", Keygen = "keygen", Label = "label", Legend = "legend", Li = "li", Link = "link",
    Listing = "listing", Main = "main", Mark = "mark", Marquee = "marquee", Math = "math",
    Menu = "menu", Meta = "meta", Nav = "nav", Nobr = "nobr", Noembed = "noembed",
    Noframes = "noframes", Noscript = "noscript", Object = "object", Ol = "ol",
    Optgroup = "optgroup", Option = "option", P = "p", Param = "param", Plaintext = "plaintext",
    Pre = "pre", Q = "q", S = "s", Script = "script", Search = "search", Section = "section",
    Select = "select", Small = "small", Source = "source", Span = "span", Strike = "strike",
    Strong = "strong", Style = "style", Sub = "sub", Summary = "summary", Sup = "sup",
    Svg = "svg", Table = "table", Tbody = "tbody", Td = "td", Template = "template",
    Textarea = "textarea", Tfoot = "tfoot", Th = "th", Thead = "thead", Time = "time",
    Title = "title", Tr = "tr", Track = "track", Tt = "tt", U = "u", Ul = "ul", Var = "var",
    Video = "video", Wbr = "wbr", Xmp = "xmp",
}

#[rustfmt::skip]
impl Tag {
    /// 1 for `h1`, up to 6.
    pub fn heading_level(self) -> Option<u8> {
        is_any!(self, H1 H2 H3 H4 H5 H6).then(|| self as u8 - Self::H1 as u8 + 1)
    }

    /// Its start closes an open paragraph.
    pub fn is_block(self) -> bool {
        is_any!(self, Address Article Aside Blockquote Center Dd Details Dialog Dir Div Dl Dt Fieldset
            Figcaption Figure Footer Form H1 H2 H3 H4 H5 H6 Header Hgroup Hr Li
            Listing Main Menu Nav Ol P Plaintext Pre Search Section Summary Ul Xmp)
    }

    pub(super) fn is_void(self) -> bool {
        is_any!(self, Area Base Basefont Bgsound Br Col Embed Frame Hr Img Input Keygen Link Meta Param
            Source Track Wbr)
    }

    /// It is opened again after a block that cut it short.
    pub(super) fn is_formatting(self) -> bool {
        is_any!(self, A B Big Code Em Font I Nobr S Small Strike Strong Tt U)
    }

    pub(super) fn belongs_in_head(self) -> bool {
        is_any!(self, Base Basefont Bgsound Frame Link Meta Noframes Script Style Template Title)
    }

    pub(super) fn is_table_part(self) -> bool {
        is_any!(self, Caption Col Colgroup Tbody Td Tfoot Th Thead Tr)
    }

    pub(super) fn is_table_section(self) -> bool {
        is_any!(self, Tbody Tfoot Thead)
    }

    /// Formatting that was open outside it is not opened again inside.
    pub(super) fn shields_formatting(self) -> bool {
        is_any!(self, Applet Caption Marquee Object Td Template Th)
    }

    /// An end tag inside it closes nothing outside.
    pub(super) fn bounds_scope(self) -> bool {
        self.shields_formatting() || is_any!(self, Body Foreignobject Select Table)
    }

    /// The end tag of an inline element does not reach past it.
    pub(super) fn is_special(self) -> bool {
        self.is_block() || self.bounds_scope()
            || is_any!(self, Button Colgroup Noscript Tbody Tfoot Thead Tr)
    }

    /// Its start ends SVG or MathML.
    pub(super) fn is_only_html(self) -> bool {
        is_any!(self, B Big Blockquote Body Br Center Code Dd Div Dl Dt Em Embed H1 H2 H3 H4 H5 H6 Head
            Hr I Img Li Listing Menu Meta Nobr Ol P Pre S Small Span Strike Strong
            Sub Sup Table Tt U Ul Var)
    }

    pub(super) fn hides_text(self) -> bool {
        is_any!(self, Iframe Noembed Noframes Noscript Script Style Template Title)
    }
}
