//! Keeps the threads, locks, unwinder and process API of Rust's standard library busy.
use std::process::Command;
use std::sync::{mpsc, Arc, Barrier, Condvar, Mutex, Once, RwLock};
use std::thread;
use std::time::Duration;

static SLOW_START: Once = Once::new();

fn main() {
    std::panic::set_hook(Box::new(|_| {}));
    let turn = Arc::new((Mutex::new(0), Condvar::new()));
    let total = Arc::new(RwLock::new(0u64));
    let barrier = Arc::new(Barrier::new(8));
    let (sender, receiver) = mpsc::sync_channel(0);
    let workers: Vec<_> = (0..8)
        .map(|id| {
            let (turn, total, barrier) = (turn.clone(), total.clone(), barrier.clone());
            let sender = sender.clone();
            thread::spawn(move || {
                SLOW_START.call_once(|| thread::sleep(Duration::from_millis(1500)));
                for round in 0..1000 {
                    *total.write().unwrap() += round;
                    barrier.wait();
                }
                let mut now = turn.1.wait_while(turn.0.lock().unwrap(), |now| *now != id).unwrap();
                let echo = Command::new("echo").arg(id.to_string()).output().unwrap();
                sender.send(String::from_utf8(echo.stdout).unwrap()).unwrap();
                *now += 1;
                turn.1.notify_all();
                drop(now);
                assert!(id % 2 == 0);
            })
        })
        .collect();
    drop(sender);
    receiver.iter().for_each(|line| print!("{}", line));
    let panicked = workers.into_iter().filter_map(|worker| worker.join().err()).count();
    println!("{} panicked; total {}", panicked, total.read().unwrap());
}
