// Keeps the COUNT candidates whose products with an invocation's point are highest; twin of
// src/compute/nearest. Candidates come in blocks of 4 * QUADS. The including file has
//
//   block_products(block)   the point's products with the candidates of a block

const NO_MATCH = 0xffffffffu;

alias Products = array<vec4f, QUADS>;

struct Match {
    row: u32,
    product: f32,
}

// The highest first.
var<private> matches: array<Match, COUNT>;

fn forget_matches(least: f32) {
    for (var rank = 0u; rank < COUNT; rank++) {
        matches[rank] = Match(NO_MATCH, least);
    }
}

// Among equals, the rows after `origin` come first, wrapping around.
fn is_before(found: Match, known: Match, origin: u32) -> bool {
    let is_nearer = known.row != NO_MATCH && found.row - origin < known.row - origin;
    return found.product > known.product || (found.product == known.product && is_nearer);
}

fn offer(found: Match, origin: u32) {
    var rank = COUNT;
    while rank > 0u && is_before(found, matches[rank - 1u], origin) {
        if rank < COUNT {
            matches[rank] = matches[rank - 1u];
        }
        rank--;
        matches[rank] = found;
    }
}

// Offers the candidates from `first` to `end`, but not `origin` itself.
fn search(first: u32, end: u32, origin: u32) {
    for (var block = first / (4u * QUADS); block * 4u * QUADS < end; block++) {
        var products = block_products(block);
        var highest = products[0];
        for (var quad = 0u; quad < QUADS; quad++) { // unrolled
            highest = max(highest, products[quad]);
        }
        if all(highest < vec4f(matches[COUNT - 1u].product)) {
            continue;
        }
        for (var at = 0u; at < 4u * QUADS; at++) {
            let row = block * 4u * QUADS + at;
            if row >= first && row < end && row != origin {
                offer(Match(row, products[at / 4u][at % 4u]), origin);
            }
        }
    }
}
