//! R10: how results share a group's rows.

/// No result gets fewer rows, whatever the budget.
pub(crate) const LEAST: usize = 3;
/// What a running command shows of its output.
pub(crate) const RUNNING: usize = 5;
/// What is kept from the start of output that is cut.
const HEAD: usize = 5;
/// What is kept from its end, where the error usually is.
const TAIL: usize = 20;

/// The most rows of output that is cut around the cause of a failure: both ends, and some between.
pub(crate) const AROUND_CAUSE: usize = HEAD + TAIL + 16;

/// What a result asks for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Need {
    /// The rows of the whole result.
    pub rows: usize,
    pub claim: Claim,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Claim {
    /// The output of a call that failed, which is served first.
    Failure,
    /// Any other result, with the rows that it keeps whatever the failures need.
    AtLeast(usize),
}

/// Shares `rows` among a group's results: failures first, then the others.
pub(crate) fn serve(needs: &[Need], rows: usize) -> Vec<usize> {
    let mut shares = vec![0; needs.len()];
    let (mut failures, mut others, mut reserved) = (Vec::new(), Vec::new(), 0);
    for (at, need) in needs.iter().enumerate() {
        if let Claim::AtLeast(least) = need.claim {
            // `share` grants `LEAST` rows by itself, so only the rest is handed out here.
            shares[at] = need.rows.min(least).saturating_sub(LEAST);
            reserved += need.rows.min(least.max(LEAST));
            others.push(at);
        } else {
            failures.push(at);
        }
    }
    let wanted: Vec<usize> = failures.iter().map(|&at| needs[at].rows).collect();
    for (at, share) in failures.into_iter().zip(share(&wanted, rows.saturating_sub(reserved))) {
        shares[at] = if share < needs[at].rows { share.min(AROUND_CAUSE) } else { share };
    }
    let left = rows.saturating_sub(shares.iter().sum());
    let wanted: Vec<usize> = others.iter().map(|&at| needs[at].rows - shares[at]).collect();
    for (at, share) in others.into_iter().zip(share(&wanted, left)) {
        shares[at] += share;
    }
    shares
}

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
