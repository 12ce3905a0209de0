// The lost update of lost_update.cc, behind Rust's lock. `--cfg fixed` holds it throughout.
use std::sync::Mutex;

static TOTAL: Mutex<i32> = Mutex::new(0);

fn add_one() {
    if cfg!(fixed) {
        *TOTAL.lock().unwrap() += 1;
    } else {
        let seen = *TOTAL.lock().unwrap();
        *TOTAL.lock().unwrap() = seen + 1;
    }
}

fn main() {
    let other = std::thread::spawn(add_one);
    add_one();
    other.join().unwrap();
    assert_eq!(*TOTAL.lock().unwrap(), 2);
}
