//! The grammar of formulas: assignments of GDScript's expressions, with its precedence.
//!
//! An expression is returned in postfix order, so that nothing after this recurses over a user's text.

mod tokens;

use winnow::combinator::opt;
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::stream::TokenSlice;
use winnow::token::any;

use crate::compile::has_fixed_arguments;
use crate::error::Mistake;
use tokens::{Kind, Token, tokenize};

/// The deepest that parentheses, signs and conditionals may nest.
const MAX_NESTING: usize = 64;

const OR: u8 = 1;
const NOT: u8 = 3;
const SIGN: u8 = 7;
/// Each infix symbol, with its operator and precedence. All associate to the left, as in GDScript.
const INFIXES: [(&str, &str, u8); 16] = [
    ("or", "or", OR),
    ("||", "or", OR),
    ("and", "and", 2),
    ("&&", "and", 2),
    ("<", "<", 4),
    ("<=", "<=", 4),
    (">", ">", 4),
    (">=", ">=", 4),
    ("==", "==", 4),
    ("!=", "!=", 4),
    ("+", "+", 5),
    ("-", "-", 5),
    ("*", "*", 6),
    ("/", "/", 6),
    ("%", "%", 6),
    ("**", "**", 8),
];

/// One step of an expression in postfix order.
#[derive(Clone, Copy, Debug)]
pub enum Term<'a> {
    Number(f64),
    Name(&'a str),
    Text(&'a str),
    Negate,
    Not,
    Infix(&'static str),
    /// Takes a value, a condition, and the value for when that is false.
    Conditional,
    /// Takes this many arguments.
    Call(&'a str, usize),
}

/// One line of a formula.
pub struct Assignment<'a> {
    pub target: &'a str,
    /// Where the target is, in bytes.
    pub offset: usize,
    /// The value's terms, each with its offset.
    pub terms: Vec<(usize, Term<'a>)>,
}

/// Returns a formula's assignments, in order.
pub fn parse(text: &str) -> Result<Vec<Assignment<'_>>, Mistake> {
    let tokens = tokenize(text)?;
    let mut parser =
        Grammar { text, tokens: TokenSlice::new(&tokens), terms: Vec::new(), depth: 0 };
    let mut assignments = Vec::new();
    while !parser.tokens.is_empty() {
        if parser.end().is_none() {
            assignments.push(parser.assignment()?);
        }
    }
    Ok(assignments)
}

struct Grammar<'t, 'a> {
    text: &'a str,
    tokens: TokenSlice<'t, Token<'a>>,
    terms: Vec<(usize, Term<'a>)>,
    depth: usize,
}

impl<'a> Grammar<'_, 'a> {
    /// Takes the next token if `accept` gives a value for it, and returns its offset with that value.
    fn take<T>(&mut self, accept: impl Fn(Kind<'a>) -> Option<T>) -> Option<(usize, T)> {
        let token =
            any::<_, EmptyError>.verify_map(|it: &Token<'a>| Some((it.offset, accept(it.kind)?)));
        opt(token).parse_next(&mut self.tokens).ok()?
    }

    fn symbol(&mut self, symbols: &[&'static str]) -> Option<(usize, &'static str)> {
        self.take(|kind| symbols.iter().copied().find(|&it| kind == Kind::Symbol(it)))
    }

    fn name(&mut self) -> Option<(usize, &'a str)> {
        self.take(|kind| if let Kind::Name(name) = kind { Some(name) } else { None })
    }

    fn end(&mut self) -> Option<(usize, ())> {
        self.take(|kind| (kind == Kind::End).then_some(()))
    }

    /// Returns the mistake of finding the next token in place of what was `expected`.
    fn unexpected(&self, expected: &str) -> Mistake {
        let Token { kind, offset } = self.tokens[0];
        let found = match kind {
            Kind::Number(number) => format!("the number {number}"),
            Kind::Name(text) | Kind::Symbol(text) => format!("\"{text}\""),
            Kind::Text(_) => "a string".into(),
            Kind::End => "the end of the line".into(),
        };
        let is_decimal_comma =
            kind == Kind::Symbol(",") && matches!(self.tokens[1].kind, Kind::Number(_));
        let advice = match kind {
            _ if is_decimal_comma => ". Decimals have a point, as in 2.5",
            Kind::Symbol("if") => ". A choice is written a if condition else b",
            Kind::Symbol("=") => ". A comparison is written a == b",
            Kind::Symbol("/") => ". A comment starts with #",
            _ => "",
        };
        Mistake::new(offset, format!("expected {expected}, and found {found}{advice}"))
    }

    fn assignment(&mut self) -> Result<Assignment<'a>, Mistake> {
        self.symbol(&["var", "const"]);
        let (offset, target) =
            self.name().ok_or_else(|| self.unexpected("an assignment, such as distance = y"))?;
        if self.symbol(&[":"]).is_some() {
            self.name().ok_or_else(|| self.unexpected("a type, such as float"))?;
        }
        let (operator_offset, operator) = self
            .symbol(&["=", ":=", "+=", "-=", "*=", "/="])
            .ok_or_else(|| self.unexpected(&format!("\"=\" after \"{target}\"")))?;
        let compound = Some(&operator[..1]).filter(|it| !["=", ":"].contains(it));
        self.terms.extend(compound.map(|_| (offset, Term::Name(target))));
        self.conditional()?;
        self.terms.extend(compound.map(|it| (operator_offset, Term::Infix(it))));
        self.end().ok_or_else(|| self.unexpected("an operator or the end of the line"))?;
        Ok(Assignment { target, offset, terms: std::mem::take(&mut self.terms) })
    }

    /// Parses something one level deeper.
    fn nested(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<(), Mistake>,
    ) -> Result<(), Mistake> {
        if self.depth == MAX_NESTING {
            let message =
                format!("this is nested over {MAX_NESTING} deep. Assign a part to a name");
            return Err(Mistake::new(self.tokens[0].offset, message));
        }
        self.depth += 1;
        parse(self)?;
        self.depth -= 1;
        Ok(())
    }

    fn conditional(&mut self) -> Result<(), Mistake> {
        self.operators(OR)?;
        if let Some((offset, _)) = self.symbol(&["if"]) {
            self.operators(OR)?;
            self.symbol(&["else"]).ok_or_else(|| self.unexpected("\"else\""))?;
            self.nested(Self::conditional)?;
            self.terms.push((offset, Term::Conditional));
        }
        Ok(())
    }

    /// Parses operands that are joined by operators of some precedence or higher.
    fn operators(&mut self, lowest: u8) -> Result<(), Mistake> {
        self.operand()?;
        let infix = |kind| INFIXES.iter().find(|it| kind == Kind::Symbol(it.0) && it.2 >= lowest);
        while let Some((offset, &(_, operator, precedence))) = self.take(infix) {
            self.operators(precedence + 1)?;
            self.terms.push((offset, Term::Infix(operator)));
        }
        Ok(())
    }

    fn operand(&mut self) -> Result<(), Mistake> {
        let literal = |kind| match kind {
            Kind::Number(number) => Some(Term::Number(number)),
            Kind::Text(text) => Some(Term::Text(text)),
            _ => None,
        };
        if let Some(term) = self.take(literal) {
            self.terms.push(term);
        } else if let Some((offset, sign)) = self.symbol(&["-", "+"]) {
            self.nested(|it| it.operators(SIGN))?;
            self.terms.extend((sign == "-").then_some((offset, Term::Negate)));
        } else if let Some((offset, _)) = self.symbol(&["not", "!"]) {
            self.nested(|it| it.operators(NOT))?;
            self.terms.push((offset, Term::Not));
        } else if self.symbol(&["("]).is_some() {
            self.nested(Self::conditional)?;
            self.symbol(&[")"]).ok_or_else(|| self.unexpected("an operator or \")\""))?;
        } else {
            let (offset, name) = self.name().ok_or_else(|| self.unexpected("a value"))?;
            let term = match self.symbol(&["("]) {
                Some(_) => Term::Call(name, self.arguments(name)?),
                None => Term::Name(name),
            };
            self.terms.push((offset, term));
        }
        Ok(())
    }

    /// Parses a call's arguments and its closing parenthesis, and returns how many there are.
    fn arguments(&mut self, function: &str) -> Result<usize, Mistake> {
        let mut count = 0;
        let mut commas = Vec::new();
        while self.symbol(&[")"]).is_none() {
            self.nested(Self::conditional)?;
            count += 1;
            match self.symbol(&[","]) {
                Some((offset, _)) => commas.push(offset),
                None if self.tokens[0].kind == Kind::Symbol(")") => {}
                None => return Err(self.unexpected("an operator, \",\" or \")\"")),
            }
        }
        self.refuse_decimal_comma(function, &commas).map(|()| count)
    }

    /// Refuses a call like `hills(x * 2,5, z)`, in which a decimal comma would pass for one more argument.
    fn refuse_decimal_comma(&self, function: &str, commas: &[usize]) -> Result<(), Mistake> {
        let text = self.text.as_bytes();
        let is_spaced = |&comma: &usize| text[comma + 1].is_ascii_whitespace();
        let is_decimal =
            |&&comma: &&usize| [comma - 1, comma + 1].iter().all(|&at| text[at].is_ascii_digit());
        let decimal = commas.iter().find(is_decimal);
        match decimal.filter(|_| commas.iter().any(is_spaced) && !has_fixed_arguments(function)) {
            Some(&offset) => Err(Mistake::new(
                offset,
                "this comma is ambiguous. Write a decimal as 2.5, or two numbers as 2, 5",
            )),
            None => Ok(()),
        }
    }
}
