//! Splitting a formula's text into tokens.

use winnow::combinator::{alt, delimited, opt, preceded, repeat};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{one_of, take_till, take_while};

use crate::error::Mistake;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind<'a> {
    Number(f64),
    Name(&'a str),
    /// The contents of a string literal.
    Text(&'a str),
    /// An operator, a punctuation mark or a keyword.
    Symbol(&'static str),
    /// The end of a statement.
    End,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Token<'a> {
    pub kind: Kind<'a>,
    /// Where the token starts, in bytes.
    pub offset: usize,
}

const KEYWORDS: [&str; 7] = ["if", "else", "and", "or", "not", "var", "const"];
/// A symbol comes before any that it starts with.
const SYMBOLS: [&str; 25] = [
    "**", "<=", ">=", "==", "!=", "&&", "||", ":=", "+=", "-=", "*=", "/=", "+", "-", "*", "/",
    "%", "<", ">", "=", "!", "(", ")", ",", ":",
];
/// The characters that word processors and web pages put in place of a minus sign.
const LINE_ENDS: [char; 2] = ['\n', '\r'];
const MINUS_SIGNS: [char; 2] = ['\u{2212}', '\u{2013}'];

type Lexed<T> = Result<T, EmptyError>;

/// Returns the tokens of a text, the last of which is an end. A line ends a statement unless a
/// parenthesis is open.
pub fn tokenize(text: &str) -> Result<Vec<Token<'_>>, Mistake> {
    let mut rest = text;
    let mut tokens = Vec::new();
    let mut open_parentheses = Vec::new();
    loop {
        let _ = blank(&mut rest);
        let offset = text.len() - rest.len();
        let Some(first) = rest.chars().next() else { break };
        let kind = token(&mut rest).map_err(|_| Mistake::new(offset, describe_stray(first)))?;
        match kind {
            Kind::Symbol("(") => open_parentheses.push(offset),
            Kind::Symbol(")") => _ = open_parentheses.pop(),
            Kind::End if !open_parentheses.is_empty() => continue,
            _ => {}
        }
        tokens.push(Token { kind, offset });
    }
    if let Some(&offset) = open_parentheses.first() {
        return Err(Mistake::new(offset, "this \"(\" is never closed"));
    }
    tokens.push(Token { kind: Kind::End, offset: text.len() });
    Ok(tokens)
}

/// Skips spaces, comments and escaped line ends.
fn blank(text: &mut &str) -> Lexed<()> {
    let space =
        one_of(|it: char| !LINE_ENDS.contains(&it) && it.is_whitespace() || it == '\u{feff}')
            .void();
    let comment = ('#', take_till(0.., LINE_ENDS)).void();
    let continuation = ('\\', opt('\r'), '\n').void();
    repeat(0.., alt((space, comment, continuation))).parse_next(text)
}

fn token<'a>(text: &mut &'a str) -> Lexed<Kind<'a>> {
    let quoted = |quote: char| delimited(quote, take_till(0.., [quote, '\n']), quote);
    alt((
        number.map(Kind::Number),
        word,
        preceded(opt('&'), alt((quoted('"'), quoted('\'')))).map(Kind::Text),
        alt(SYMBOLS.map(|symbol| symbol.value(Kind::Symbol(symbol)))),
        one_of(MINUS_SIGNS).value(Kind::Symbol("-")),
        one_of((LINE_ENDS, ';')).value(Kind::End),
    ))
    .parse_next(text)
}

fn number(text: &mut &str) -> Lexed<f64> {
    let digits = || (one_of('0'..='9'), take_while(0.., ('0'..='9', '_')));
    let mantissa = alt(((digits(), opt(('.', opt(digits())))).void(), ('.', digits()).void()));
    let exponent = (one_of(['e', 'E']), opt(one_of(['+', '-'])), digits());
    let literal = (mantissa, opt(exponent)).take();
    literal.verify_map(|it: &str| it.replace('_', "").parse().ok()).parse_next(text)
}

fn word<'a>(text: &mut &'a str) -> Lexed<Kind<'a>> {
    let first = one_of(|it: char| it.is_alphabetic() || it == '_');
    let rest = take_while(0.., |it: char| it.is_alphanumeric() || it == '_');
    let word = (first, rest).take().parse_next(text)?;
    Ok(KEYWORDS.into_iter().find(|&it| it == word).map_or(Kind::Name(word), Kind::Symbol))
}

/// Explains a character that starts no token.
fn describe_stray(character: char) -> String {
    let advice = match character {
        '"' | '\'' => return "this string has no closing quote".into(),
        '\u{201c}' | '\u{201d}' | '\u{2018}' | '\u{2019}' => ". Use straight quotes",
        '^' => ". A power is written a ** b",
        '\u{d7}' | '\u{b7}' => ". A product is written a * b",
        '?' => ". A choice is written a if condition else b",
        '.' => ". Values have no members: write length(x, y, z), or hills(x, z) for a noise",
        _ => "",
    };
    format!("a formula cannot contain {character:?} here{advice}")
}
