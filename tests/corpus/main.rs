//! Realistic bugs, each beside its correct twin. The simulator must find every bug and pass every twin.

mod cases;

#[test]
fn the_corpus_holds_enough_bugs() {
    assert!(cases::all().count() >= 25);
}
