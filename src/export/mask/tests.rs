use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::{Config, RngSeed},
};

use super::*;

fn masked(text: &str) -> String {
    Masker::new("/root", "/Users/ada/shop").apply(text).into_owned()
}

/// Made here, so that no scanner takes this file for a leak.
fn random(length: usize) -> String {
    "Zq7Lm2Xw9Kp4".chars().cycle().take(length).collect()
}

#[test]
fn a_vendors_token_is_masked_whole() {
    let marks = "ghp_ github_pat_11_ glpat- sk-ant-api03- sk-proj- sk- sk_live_ AIza xoxb-1- npm_ hf_ \
        pypi-AgE hvs. dckr_pat_ eyJhbGciOiJI.eyJ";
    let mut tokens: Vec<_> = marks.split(' ').map(|mark| format!("{mark}{}", random(36))).collect();
    tokens.push(format!("AKIA{}", random(16).to_uppercase()));
    for token in tokens {
        assert_eq!(masked(&format!("use ({token}).")), "use ([redacted]).", "{token}");
        assert_eq!(masked(&format!("a\\n{token}")), "a\\n[redacted]");
    }
}

#[test]
fn a_value_is_masked_for_its_name_or_its_place() {
    let random = random(32);
    let cases = [
        ("export DEPLOY_TOKEN=§ && make", "plain"),
        ("DB_PASSWORD='§' psql", "two words"),
        ("AWS_SECRET_ACCESS_KEY=§\nA=1", "wJal/rXU+tn"),
        ("SIGNING_KEY=§", &random),
        ("LONG_TOKEN=§;B=1", &random.repeat(400)),
        ("mysql --password=§ db", "hunter"),
        ("  POSTGRES_PASSWORD: §", "postgres"),
        (r#"{"password": "§", "user": "ada"}"#, "hunter"),
        (r#"{\"api_key\":\"§\"}"#, &random),
        ("const clientSecret = '§';", &random),
        ("https://e.test/?access_token=§&page=2", &random),
        ("postgres://ada:§@db:5432/shop", "p@ss"),
        ("redis://:§@cache", "hunter"),
        ("curl -H 'Authorization: Bearer §' e.test", "abcdef123"),
        ("https://hooks.slack.com/services/§", &random),
    ];
    for (text, secret) in cases {
        assert_eq!(masked(&text.replace('§', secret)), text.replace('§', SECRET));
    }
}

#[test]
fn code_that_only_handles_secrets_is_left_alone() {
    let code = r#"
        GITHUB_TOKEN=$TOKEN API_TOKEN="${{ secrets.TOKEN }}" GH_TOKEN=$(gh auth token) MY_TOKEN=<token>
        API_KEY= MAX_TOKENS=4096 PWD=/tmp STORAGE_KEY='app-state' USE_TOKEN=true API_KEY=your-key-here
        API_KEY=sk-... GH_TOKEN=ghp_xxxx want("password="+token) { hasToken: !!e2eInjectedAccessToken }
        grep "TOKEN=" .env && grep 'SECRET=' .env
        let token = lexer.next_token(); password: string; secret = os.environ["SECRET"]
        if token == other { apiKey: config.apiKey, privateKey: Uint8Array }
        --- PASS: TestCart; key: "a1b2c3d4e5f6a7b8c9"; task-0123456789012345678901234
        sk-spinner-with-a-long-class-name https://e.test:8080/@ada ssh://git@e.test a://b:${PASS}@c
        text.starts_with("-----BEGIN PRIVATE KEY-----") && hasValidPrivateKeyHeader(text)
    "#;
    assert_eq!(masked(code), code);
}

/// A line of the file is a letter that picks the secret, a blank, and a form with `§` for the secret.
#[test]
fn a_secret_is_masked_in_every_ordinary_form() {
    let (noise, hex) = (random(32), "3f9a0c7e".repeat(4));
    let uuid = format!("{}-3f9a-0c7e-3f9a-{}", &hex[..8], &hex[..12]);
    let mut leaks = Vec::new();
    for line in include_str!("tests/forms.txt").lines() {
        let secrets = match &line[..1] {
            "R" => vec![noise.as_str()],
            "H" => vec![hex.as_str()],
            "U" => vec![uuid.as_str()],
            "P" => vec!["Tr0ub4dor", "Winter2031!", "k9Lm_vv41"],
            "S" => vec!["x7$kq!Pz#41w", "Xk9(mQ2vLa", "{Xk9mQ2vLb", "Xk9'mQ2vLc", "maple.tundra"],
            _ => vec!["correcthorse"],
        };
        for secret in secrets {
            let text = masked(&line[2..].replace('↵', "\n").replace('§', secret));
            let mut parts = secret.split(|c: char| !c.is_ascii_alphanumeric());
            if parts.any(|part| part.len() >= 4 && text.contains(part)) {
                leaks.push(text);
            }
        }
    }
    assert_eq!(leaks, [""; 0]);
}

#[test]
fn what_only_looks_like_a_secret_stays() {
    let texts = include_str!("tests/harmless.txt").lines().map(|line| line.replace('↵', "\n"));
    let changed: Vec<_> = texts.filter(|text| masked(text) != *text).collect();
    assert_eq!(changed, [""; 0]);
}

#[test]
fn a_diff_of_a_named_field_shows_neither_value() {
    assert_eq!(
        masked("- name: DB_PASSWORD\n  value: walnut\n  value: harbour\n- name: A\n  value: shown"),
        "- name: DB_PASSWORD\n  value: [redacted]\n  value: [redacted]\n- name: A\n  value: shown"
    );
}

#[test]
fn markdowns_escapes_hide_no_secret() {
    let text = format!("a\\_b ghp\\_{} and API\\_TOKEN=ab\\_cd\\_12 c\\_d", random(36));
    assert_eq!(masked(&text), "a\\_b [redacted] and API\\_TOKEN=[redacted] c\\_d");
}

#[test]
fn the_middle_of_a_key_is_masked_but_not_that_of_a_certificate() {
    let line = random(64);
    assert_eq!(masked(&format!("a\n{line}\n{line}\nb")), "a\n[redacted]\n[redacted]\nb");
    assert_eq!(masked(&format!("12:{line}")), "12:[redacted]");
    let certificate = format!("-----BEGIN CERTIFICATE-----\n{line}\n{line}\n");
    for text in [certificate, format!("integrity sha384-{line}"), "3f9a0c7e".repeat(8)] {
        assert_eq!(masked(&text), text);
    }
}

#[test]
fn any_home_is_masked_if_the_directory_lies_in_none() {
    let mut masker = Masker::new("/root", r"D:\shop");
    assert_eq!(
        masker.apply(r"C:\Users\Ada L\a /mnt/c/Users/ada/b /home/ada/c /Users/ada/d"),
        r"~\a ~/b ~/c ~/d"
    );
    let others = r"/home/node/app C:\Users\Public\a src/home/page/a https://e.test/home/feed/";
    assert_eq!(masker.apply(others), others);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn forms_that_are_cut_and_glued_give_ordered_stretches_within_lines(
        pieces in vec((any::<Index>(), any::<Index>(), select(&["é→", "\\_", "'", "\"", "a1b2c3", "\n", ""][..])), 1..12),
    ) {
        let forms: Vec<_> = include_str!("tests/forms.txt").lines().collect();
        let mut text = String::new();
        for (form, cut, filler) in pieces {
            let form = form.get(&forms)[2..].replace('↵', "\n").replace('§', filler);
            text.extend([&form[..form.floor_char_boundary(cut.index(form.len() * 2))], filler]);
        }
        let mut at = 0;
        for (bytes, _) in Masker::new("/root", "").find(&text) {
            prop_assert!(at <= bytes.start && !bytes.is_empty() && !text[bytes.clone()].contains('\n'));
            at = bytes.end;
        }
    }
}

#[test]
fn a_private_key_keeps_its_lines_and_needs_only_one_of_its_marks() {
    let [begin, end] = ["BEGIN", "END"].map(|word| format!("-----{word} RSA PRIVATE KEY-----"));
    let line = random(64);
    let cases = [
        (format!("{begin}\n{line}\r\n{line}\nab==\n{end}"), format!("{begin}\n§\r\n§\n§\n{end}")),
        (format!("\"{begin}\\n{line}\\nab==\\n{end}\\n\""), format!("\"{begin}\\§{end}\\n\"")),
        (format!("{begin}\n{line}\n{line}\nand so on"), format!("{begin}\n§\n§\nand so on")),
        (format!("$ tail\n{line}\nab==\n{end}"), format!("$ tail\n§\n§\n{end}")),
    ];
    for (text, expected) in cases {
        assert_eq!(masked(&text), expected.replace('§', SECRET));
    }
}

#[test]
fn the_users_home_and_the_conversations_become_a_tilde() {
    assert_eq!(
        masked("/root/a file:///Users/ada/b /Users/ada. projects/-Users-ada-shop"),
        "~/a file://~/b ~. projects/~-shop"
    );
    let others = "/var/root/a /rooted /Users/adam /Users/ada.b </root>";
    assert_eq!(masked(others), others);
    let mut windows = Masker::new("/", r"C:\Users\Ada L\shop");
    assert_eq!(windows.apply(r"C:\Users\Ada L\a C:\\Users\\Ada L\\b /c"), r"~\a ~\\b /c");
}

#[test]
fn the_same_secret_counts_once() {
    let mut masker = Masker::new("/root", "");
    assert_eq!(masker.tally(), "masked 0 secrets");
    masker.apply("A_TOKEN=first B_TOKEN=second /root/a");
    masker.apply("C_TOKEN=first /root/b");
    assert_eq!(masker.tally(), "masked 2 secrets and 1 home directory");
}
