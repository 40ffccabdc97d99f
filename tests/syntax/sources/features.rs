use std::sync::atomic::{AtomicUsize, Ordering};

pub static CALLS: AtomicUsize = AtomicUsize::new(0);

pub enum Token {
    Number(i128),
    Word(String),
    End,
}

pub trait Weigh {
    fn weight(&self) -> f64;
}

impl Weigh for Token {
    fn weight(&self) -> f64 {
        match self {
            Token::Number(value) => *value as f64,
            Token::Word(word) => word.len() as f64,
            Token::End => panic!("no weight: {}", CALLS.fetch_add(1, Ordering::SeqCst)),
        }
    }
}

pub fn boxed(token: Token) -> Box<dyn Weigh> {
    Box::new(token)
}

pub fn adder(step: u32) -> Box<dyn Fn(&[u32]) -> Option<u32>> {
    Box::new(move |values| values[1].checked_add(step))
}
