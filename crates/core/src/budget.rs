//! R10: how results share a group's rows.

/// No result gets fewer rows, whatever the budget.
pub(crate) const LEAST: usize = 3;
/// What a running command shows of its output.
pub(crate) const RUNNING: usize = 5;
/// What is kept from the start of output that is cut.
const HEAD: usize = 5;
/// What is kept from its end, where the error usually is.
const TAIL: usize = 20;

/// Shares `rows` among results that need `needs` rows. A short one takes only what it needs, and
/// leaves the rest to the others.
pub(crate) fn share(needs: &[usize], mut rows: usize) -> Vec<usize> {
    let mut shortest_first: Vec<usize> = (0..needs.len()).collect();
    shortest_first.sort_by_key(|&at| needs[at]);
    let mut shares = vec![0; needs.len()];
    for (served, &at) in shortest_first.iter().enumerate() {
        let fair = rows / (needs.len() - served);
        shares[at] = needs[at].min(fair.max(LEAST));
        rows = rows.saturating_sub(shares[at]);
    }
    shares
}

/// The rows kept from each end of output that does not fit `share`. One row goes to the marker.
pub(crate) fn ends(share: usize) -> (usize, usize) {
    let rows = share.saturating_sub(1).min(HEAD + TAIL);
    let head = (rows * HEAD).div_ceil(HEAD + TAIL).min(rows.saturating_sub(1));
    (head, rows - head)
}
