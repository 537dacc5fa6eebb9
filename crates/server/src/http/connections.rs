//! Accepting connections. Unlike `axum::serve`, this drops a client that stalls in its headers or our answer.

use std::io::Write;
use std::pin::pin;
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use hyper::Request;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio_io_timeout::TimeoutWriter;

use super::room::Room;

/// For headers to arrive, and for a client to take more of an answer. The first is counted from the connection's start
/// or its last answer, so it also ends an idle one.
pub(super) const PATIENCE: Duration = Duration::from_secs(30);
const LARGEST_HEADERS: usize = 64 * 1024;
/// A failure to accept would otherwise come again at once.
const AFTER_A_FAILURE: Duration = Duration::from_millis(50);
const FULL: &[u8] =
    b"HTTP/1.1 503 Service Unavailable\r\nRetry-After: 1\r\nContent-Length: 0\r\nConnection: close\r\n\r\n";

/// Serves until `stop`, and then until the requests in hand are answered.
pub(super) async fn serve(
    listener: TcpListener,
    routes: Router,
    mut room: Room,
    patience: Duration,
    stop: impl Future<Output = ()>,
) {
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(patience)
        .max_header_size(LARGEST_HEADERS);
    let mut stop = pin!(stop);
    // Each connection holds a receiver, so the channel closes when the last has ended.
    let stopping = watch::Sender::new(());
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            () = &mut stop => break,
        };
        let (stream, peer) = match accepted {
            Ok(accepted) => accepted,
            Err(error) => {
                room.note_failure(&error);
                tokio::time::sleep(AFTER_A_FAILURE).await;
                continue;
            }
        };
        let Some(place) = room.enter() else {
            turn_away(stream);
            continue;
        };
        // If this fails, small answers merely arrive later.
        let _ = stream.set_nodelay(true);
        // The time runs only while a write is held up, so an event stream with nothing to say stays open.
        let mut stream = TimeoutWriter::new(stream);
        stream.set_timeout(Some(patience));
        let routes = TowerToHyperService::new(routes.clone());
        let service = service_fn(move |mut request: Request<Incoming>| {
            request.extensions_mut().insert(ConnectInfo(peer));
            routes.call(request)
        });
        let connection = http.serve_connection(TokioIo::new(Box::pin(stream)), service);
        let mut stopping = stopping.subscribe();
        // Errors are dropped: they only say that the client has gone.
        tokio::spawn(async move {
            let _place = place;
            let mut connection = pin!(connection);
            tokio::select! {
                _ = &mut connection => return,
                _ = stopping.changed() => connection.as_mut().graceful_shutdown(),
            }
            let _ = connection.await;
        });
    }
    drop(listener);
    stopping.send_replace(());
    stopping.closed().await;
}

/// Without waiting for its request, which would hold the file that is to be spared.
fn turn_away(stream: TcpStream) {
    // A client that has gone needs no answer.
    let _ = stream
        .into_std()
        .and_then(|mut stream| stream.write_all(FULL));
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use axum::body::Body;
    use axum::routing::get;
    use futures_util::{StreamExt, stream};
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    use super::*;

    #[tokio::test]
    async fn a_client_that_is_slow_with_its_headers_is_dropped_but_a_slow_answer_is_not() {
        let patience = Duration::from_millis(300);
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let routes = Router::new().fallback(move || tokio::time::sleep(2 * patience));
        tokio::spawn(serve(
            listener,
            routes,
            Room::of_size(9),
            patience,
            std::future::pending(),
        ));
        for (sent, is_answered) in [
            ("", false),
            ("GET / HTTP/1.1\r\nHost: loc", false),
            ("GET / HTTP/1.1\r\n\r\n", true),
        ] {
            let mut client = TcpStream::connect(address).await.unwrap();
            let mut answer = String::new();
            client.write_all(sent.as_bytes()).await.unwrap();
            let closed =
                tokio::time::timeout(Duration::from_secs(20), client.read_to_string(&mut answer));
            closed.await.expect("the server hangs up").unwrap();
            assert_eq!(answer.starts_with("HTTP/1.1 200"), is_answered, "{sent}");
        }
    }

    #[tokio::test]
    async fn a_client_that_stops_reading_is_dropped_but_a_quiet_stream_is_not() {
        let patience = Duration::from_millis(300);
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        // Each answer holds a receiver, and so shows when the server has let go of it.
        let answers = watch::Sender::new(());
        let held = answers.clone();
        let endless = move || {
            let chunks =
                stream::repeat(held.subscribe()).map(|_| Ok::<_, Infallible>(vec![0_u8; 1 << 16]));
            std::future::ready(Body::from_stream(chunks))
        };
        let quiet = move || {
            let news = stream::iter(["first", "second"]).then(move |word| async move {
                tokio::time::sleep(2 * patience).await;
                Ok::<_, Infallible>(word)
            });
            std::future::ready(Body::from_stream(news))
        };
        let routes = Router::new()
            .route("/endless", get(endless))
            .route("/quiet", get(quiet));
        tokio::spawn(serve(
            listener,
            routes,
            Room::of_size(9),
            patience,
            std::future::pending(),
        ));

        let mut stalled = TcpStream::connect(address).await.unwrap();
        stalled
            .write_all(b"GET /endless HTTP/1.1\r\n\r\n")
            .await
            .unwrap();
        stalled.read_u8().await.unwrap();
        tokio::time::timeout(Duration::from_secs(20), answers.closed())
            .await
            .expect("the server lets go");

        let mut client = TcpStream::connect(address).await.unwrap();
        let mut answer = String::new();
        client
            .write_all(b"GET /quiet HTTP/1.1\r\n\r\n")
            .await
            .unwrap();
        client.read_to_string(&mut answer).await.unwrap();
        assert!(answer.contains("second"), "{answer}");
    }
}
