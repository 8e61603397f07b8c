//! GML: nested lists of keys and values.

use std::collections::HashMap;

use super::{MAX_DEPTH, Properties, Records, malformed, several_graphs, too_deep};
use crate::error::Result;
use crate::graph::GraphBuilder;
use crate::message::Message;
use crate::read::ReadSettings;
use crate::read::text::{Bytes, Lines, MAX_LINE_BYTES, too_long};
use crate::words::quoted;

/// networkx starts a list of one item with this.
const LIST_START: &str = "_networkx_list_start";

#[derive(Debug, PartialEq)]
enum Token {
    Open,
    Close,
    Word(String),
    Quoted(String),
}

struct Tokens {
    lines: Lines,
    line: Vec<u8>,
    at: usize,
}

/// Reads the graph into `builder`, and says how the file was understood.
pub fn read(
    bytes: Bytes,
    settings: &ReadSettings,
    builder: &mut GraphBuilder,
) -> Result<Vec<Message>> {
    let mut tokens = Tokens { lines: Lines::new(bytes), line: Vec::new(), at: 0 };
    let mut records = Records::new(builder, settings);
    // As in Newman's files.
    records.also_weigh_by("value");
    records.is_mutual = true;
    read_lists(&mut tokens, &mut records).map_err(|error| error.at_line(tokens.lines.number))?;
    let naming = records.name_nodes_by_label();
    Ok(records.finish("GML")?.into_iter().chain(naming).collect())
}

fn read_lists(tokens: &mut Tokens, records: &mut Records<'_>) -> Result<()> {
    let mut path: Vec<String> = Vec::new();
    let (mut attributes, mut graphs) = (Properties::new(), 0);
    while let Some(token) = tokens.next()? {
        let is_record = matches!(&path[..], [graph, kind] if graph == "graph" && (kind == "node" || kind == "edge"));
        match token {
            Token::Close => match path.pop() {
                None => return Err(malformed("a ] has no [")),
                Some(kind) if is_record => add(&kind, std::mem::take(&mut attributes), records)?,
                Some(_) => {}
            },
            Token::Word(key) => match tokens.next()? {
                Some(Token::Open) if path.len() == MAX_DEPTH => return Err(too_deep()),
                Some(Token::Open) => {
                    graphs += usize::from(path.is_empty() && key == "graph");
                    if graphs > 1 {
                        return Err(several_graphs());
                    }
                    if is_record {
                        records.leave_out(&key);
                    }
                    path.push(key.to_ascii_lowercase());
                }
                Some(Token::Word(value) | Token::Quoted(value)) => {
                    records.is_mutual &= !(path == ["graph"] && key == "directed" && value != "0");
                    attributes.extend((is_record && value != LIST_START).then_some((key, value)));
                }
                _ => return Err(malformed(format!("{} has no value", quoted(&key)))),
            },
            _ => return Err(malformed("a value has no key")),
        }
    }
    if path.is_empty() { Ok(()) } else { Err(malformed("the file ends inside a list")) }
}

fn add(kind: &str, mut attributes: Properties, records: &mut Records<'_>) -> Result<()> {
    let mut take = |key: &str| {
        let at = attributes.iter().position(|(name, _)| name == key);
        let as_number = |id: String| id.parse::<i64>().map_or(id, |number| number.to_string());
        at.map(|at| as_number(attributes.remove(at).1))
            .ok_or_else(|| malformed(format!("this {kind} has no {key}")))
    };
    if kind == "edge" {
        let ends = [take("source")?, take("target")?];
        return records.edge([&ends[0], &ends[1]], &attributes);
    }
    let node = records.node(&take("id")?)?;
    // A key that repeats is a list.
    let mut ranks = HashMap::new();
    for (key, _) in &attributes {
        let next = ranks.len();
        ranks.entry(key.clone()).or_insert(next);
    }
    attributes.sort_by_key(|(key, _)| ranks[key]);
    attributes.chunk_by(|a, b| a.0 == b.0).try_for_each(|items| {
        let values: Vec<_> = items.iter().map(|item| item.1.as_str()).collect();
        records.set(node, &items[0].0, &values.join(";"))
    })
}

impl Tokens {
    fn next(&mut self) -> Result<Option<Token>> {
        loop {
            self.at = self.line.len() - self.line[self.at..].trim_ascii_start().len();
            let rest = &self.line[self.at..];
            let (token, length) = match rest.first() {
                None | Some(b'#') => {
                    self.line.clear();
                    self.at = 0;
                    if !self.lines.read(&mut self.line)? {
                        return Ok(None);
                    }
                    continue;
                }
                Some(b'[') => (Token::Open, 1),
                Some(b']') => (Token::Close, 1),
                Some(b'"') => return self.string().map(Some),
                Some(_) => {
                    let length = rest
                        .iter()
                        .take_while(|b| !b.is_ascii_whitespace() && !b"[]\"".contains(b))
                        .count();
                    (Token::Word(self.lines.decoding.text(&rest[..length])?.to_owned()), length)
                }
            };
            self.at += length;
            return Ok(Some(token));
        }
    }

    fn string(&mut self) -> Result<Token> {
        let (start, first_line) = (self.at + 1, self.lines.number);
        let mut searched = start;
        let end = loop {
            if let Some(offset) = memchr::memchr(b'"', &self.line[searched..]) {
                break searched + offset;
            }
            searched = self.line.len();
            self.line.push(b' ');
            if searched > MAX_LINE_BYTES {
                return Err(too_long("a string").at_line(first_line));
            }
            if !self.lines.read(&mut self.line)? {
                return Err(malformed("a quotation mark is never closed").at_line(first_line));
            }
        };
        self.at = end + 1;
        let text = self.lines.decoding.text(&self.line[start..end])?;
        // GML has HTML's entities, and older files have bare ampersands.
        Ok(Token::Quoted(htmlize::unescape_attribute(text).into_owned()))
    }
}
