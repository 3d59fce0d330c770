use warpsmith::__private::Holes;

fn main() {
    Holes::default().describe::<u8>("any syntax", &[]); //~ unsafe
}
