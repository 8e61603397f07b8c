//! XML as a stream of elements and text, within limits.

use std::io::{self, BufRead, Read};

use quick_xml::XmlVersion;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event as Raw};

use super::{MAX_DEPTH, malformed, too_deep};
use crate::error::{Error, Result};
use crate::read::text::{Bytes, Decoding, MAX_LINE_BYTES, too_long, unreadable};
use crate::words::quoted;

pub enum XmlEvent {
    Start(XmlElement),
    /// The name of the element that ends.
    End(String),
    Text(String),
}

pub struct XmlElement {
    /// Without its namespace.
    pub name: String,
    attributes: Vec<(String, String)>,
}

impl XmlElement {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn require(&self, name: &str) -> Result<&str> {
        self.get(name).ok_or_else(|| malformed(format!("a <{}> has no {name}", self.name)))
    }
}

/// Counts lines, and ends the stream where one piece of XML grows past the limit.
struct Meter {
    source: Box<dyn BufRead + Send>,
    line: u64,
    allowance: usize,
}

impl Read for Meter {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}

impl BufRead for Meter {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.allowance == 0 { Ok(&[]) } else { self.source.fill_buf() }
    }

    fn consume(&mut self, count: usize) {
        if count > 0
            && let Ok(buffer) = self.source.fill_buf()
        {
            self.line += memchr::memchr_iter(b'\n', &buffer[..count]).count() as u64;
        }
        self.allowance = self.allowance.saturating_sub(count);
        self.source.consume(count);
    }
}

pub struct Xml {
    reader: quick_xml::Reader<Meter>,
    decoding: Decoding,
    buffer: Vec<u8>,
    depth: usize,
}

impl Xml {
    pub fn new(bytes: Bytes) -> Self {
        let (source, decoding) = bytes.decode();
        let mut reader =
            quick_xml::Reader::from_reader(Meter { source, line: 1, allowance: MAX_LINE_BYTES });
        reader.config_mut().expand_empty_elements = true;
        Self { reader, decoding, buffer: Vec::new(), depth: 0 }
    }

    pub fn line(&self) -> u64 {
        self.reader.get_ref().line
    }

    /// `None` at the end of a whole document.
    pub fn next(&mut self) -> Result<Option<XmlEvent>> {
        loop {
            self.buffer.clear();
            let raw = self.reader.read_event_into(&mut self.buffer);
            if self.reader.get_ref().allowance == 0 {
                return Err(too_long("a tag or a text"));
            }
            let raw = raw.map_err(|cause| describe(&cause, self.decoding))?;
            if matches!(raw, Raw::Start(_) | Raw::End(_)) {
                self.reader.get_mut().allowance = MAX_LINE_BYTES;
            }
            if !matches!(raw, Raw::Comment(_)) {
                self.decoding.check(&raw)?;
            }
            return Ok(Some(match raw {
                Raw::Start(_) if self.depth == MAX_DEPTH => return Err(too_deep()),
                Raw::Start(tag) => {
                    self.depth += 1;
                    XmlEvent::Start(element(&tag).map_err(|cause| describe(&cause, self.decoding))?)
                }
                Raw::End(tag) => {
                    self.depth -= 1;
                    XmlEvent::End(tag.local_name().as_ref().to_owned())
                }
                Raw::Text(text) => XmlEvent::Text(text.xml10_content().into_owned()),
                Raw::CData(text) => XmlEvent::Text(text.xml10_content().into_owned()),
                Raw::GeneralRef(name) => {
                    let character = name.resolve_char_ref().ok().flatten().map(String::from);
                    let text = character.or_else(|| resolve_xml_entity(&name).map(str::to_owned));
                    XmlEvent::Text(text.ok_or_else(|| {
                        malformed(format!("the entity {} is unknown", quoted(&name)))
                    })?)
                }
                Raw::DocType(text) if text.contains("<!ENTITY") => {
                    let remedy = "Replace them by their text, as `xmllint --noent --dropdtd` does.";
                    return Err(Error::input(
                        "the file declares XML entities, which are never expanded",
                        remedy,
                    ));
                }
                Raw::Eof if self.depth > 0 => {
                    return Err(malformed("the file ends inside an element"));
                }
                Raw::Eof => return Ok(None),
                _ => continue,
            }));
        }
    }

    /// The text of the element that has just started, up to its end; `None` if it holds elements.
    pub fn text(&mut self) -> Result<Option<String>> {
        let (depth, mut text) = (self.depth, Some(String::new()));
        while self.depth >= depth {
            match (self.next()?, &mut text) {
                (Some(XmlEvent::Text(part)), Some(text)) => *text += &part,
                (Some(XmlEvent::Start(_)), _) => text = None,
                _ => {}
            }
        }
        Ok(text)
    }

    /// Reads to the end of the element that has just started. Returns the first text in it that
    /// is directly inside an element of this name.
    pub fn text_of(&mut self, name: &str) -> Result<Option<String>> {
        let (depth, mut text, mut is_inside) = (self.depth, String::new(), false);
        while self.depth >= depth {
            match self.next()? {
                Some(XmlEvent::Start(element)) => {
                    is_inside = element.name == name && text.trim().is_empty()
                }
                Some(XmlEvent::Text(part)) if is_inside => text += &part,
                Some(XmlEvent::End(_)) => is_inside = false,
                _ => {}
            }
        }
        Ok(Some(text).filter(|text| !text.trim().is_empty()))
    }
}

fn element(tag: &BytesStart<'_>) -> quick_xml::Result<XmlElement> {
    let mut attributes = Vec::new();
    // The check for repeats would take quadratic time.
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute?;
        let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
        attributes.push((attribute.key.0.to_owned(), value.into_owned()));
    }
    Ok(XmlElement { name: tag.local_name().as_ref().to_owned(), attributes })
}

fn describe(cause: &quick_xml::Error, decoding: Decoding) -> Error {
    match cause {
        quick_xml::Error::Io(cause) => unreadable(io::Error::new(cause.kind(), cause.to_string())),
        quick_xml::Error::Encoding(_) => decoding.bad_byte(),
        _ => malformed(format!("the XML is not well formed: {}", quoted(&cause.to_string()))),
    }
}
