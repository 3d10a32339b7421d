//! A stand-in for the hub, on this machine.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{
        Arc, LazyLock,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
};

use super::{WEIGHTS, published_file};
use crate::weights::download::{Hub, checksum};

static FILE: LazyLock<Vec<u8>> = LazyLock::new(published_file);

#[derive(Clone, Copy, PartialEq)]
pub enum Behaviour {
    Serve,
    /// Sends the client to a second server, as the hub does.
    Redirect,
    IgnoreRange,
    SendAnotherRange,
    NotFound,
    /// Closes the connection without an answer.
    HangUp,
    /// Closes the connection halfway through the body.
    BreakOff,
    /// Falls silent before the answer.
    NeverAnswer,
    /// Falls silent halfway through the body.
    Stall,
}

pub struct Server {
    endpoint: String,
    requests: Arc<AtomicUsize>,
}

impl Server {
    pub fn start(behaviour: Behaviour) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::new(AtomicUsize::new(0));
        let counter = Arc::clone(&requests);
        let second = (behaviour == Behaviour::Redirect).then(|| Self::start(Behaviour::Serve).endpoint);
        thread::spawn(move || {
            for stream in listener.incoming() {
                counter.fetch_add(1, Ordering::Relaxed);
                // A client that has seen enough closes the connection, and the write fails.
                _ = answer(stream.unwrap(), behaviour, second.as_deref().unwrap_or_default());
            }
        });
        Self { endpoint, requests }
    }

    pub fn hub(&self) -> Hub {
        Hub { checksum: checksum(&WEIGHTS), ..Hub::new(&self.endpoint, "") }
    }

    pub fn requests(&self) -> usize {
        self.requests.load(Ordering::Relaxed)
    }
}

fn answer(mut stream: TcpStream, behaviour: Behaviour, second_server: &str) -> io::Result<()> {
    let [first, last] = read_range(&stream)?;
    let part = &FILE[first..=last];
    let partial =
        |first: usize, last: usize| format!("206 Partial\r\nContent-Range: bytes {first}-{last}/{}", FILE.len());
    let (head, body) = match behaviour {
        Behaviour::Serve | Behaviour::BreakOff | Behaviour::Stall => (partial(first, last), part),
        Behaviour::SendAnotherRange => (partial(first + 1, last + 1), part),
        Behaviour::Redirect => (format!("302 Found\r\nLocation: {second_server}/file?signature=1"), &[][..]),
        Behaviour::IgnoreRange => ("200 OK".to_owned(), &FILE[..]),
        Behaviour::NotFound => ("404 Not Found".to_owned(), &[][..]),
        Behaviour::HangUp => return Ok(()),
        Behaviour::NeverAnswer => return wait_for_close(stream),
    };
    write!(stream, "HTTP/1.1 {head}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len())?;
    let (first_half, second_half) = body.split_at(body.len() / 2);
    stream.write_all(first_half)?;
    match behaviour {
        Behaviour::BreakOff => Ok(()),
        Behaviour::Stall => wait_for_close(stream),
        _ => stream.write_all(second_half),
    }
}

/// The first and last byte that a request asks for. A request without a range fails the test.
fn read_range(stream: &TcpStream) -> io::Result<[usize; 2]> {
    let mut range = None;
    for line in BufReader::new(stream).lines() {
        let line = line?.to_lowercase();
        if line.is_empty() {
            break;
        }
        if let Some((first, last)) = line.strip_prefix("range: bytes=").and_then(|range| range.split_once('-')) {
            range = Some([first.parse().unwrap(), last.parse().unwrap()]);
        }
    }
    Ok(range.expect("the request has a range"))
}

fn wait_for_close(mut stream: TcpStream) -> io::Result<()> {
    stream.read_to_end(&mut Vec::new()).map(drop)
}
