//! Runs one case of the corpus on `Device::auto()`, for `sanitize.py`: `corpus_case NAME bug|twin`.
//! Without arguments it lists the cases.

mod cases;

use warpsmith::Device;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [name, version] = &arguments[..] else {
        cases::all().for_each(|case| println!("{}\t{}\t{}", case.name, case.finding, case.may_hang));
        return Ok(());
    };
    let case = cases::all().find(|case| case.name == name).ok_or("no such case")?;
    let bug = ["twin", "bug"].iter().position(|known| known == version).ok_or("expected `bug` or `twin`")? == 1;
    let dev = Device::auto()?;
    if bug && case.may_hang && !dev.is_simulator() {
        return Err("this bug may hang a GPU for ever".into());
    }
    let answer = if case.gives_right_answer(&dev, bug)? { "right" } else { "wrong" };
    println!("{answer} answer on {dev}");
    Ok(())
}
