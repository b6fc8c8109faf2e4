//! Prints the licences of two-face's grammars and themes, which it holds only in packed form.

fn main() {
    let listing = two_face::acknowledgement::listing();
    for license in listing.for_syntaxes().iter().chain(listing.for_themes()) {
        println!("--- {}\n\n{}\n", license.rel_path.display(), license.text.trim());
    }
}
