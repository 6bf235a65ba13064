//! Logins, TLS, and servers that are of no use.

use super::*;

const SECRET: &str = "hunter2";

fn secured(folder: Folder, config: &str) -> Fleet {
    Fleet::with(folder, &format!("jetstream {{ store_dir: store }}\n{config}"))
}

/// What `status` says with this before the host, these flags and these variables.
fn attempt(fleet: &Fleet, login: &str, flags: &str, variables: &[(&str, &str)]) -> String {
    let url = fleet.nats.wire.url.replace("//", &format!("//{login}"));
    let mut command = fleet.folder.command(&format!("fleet status --server {url} {flags}"));
    let output = command.envs(variables.iter().copied()).output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(!said.contains(SECRET), "{said}");
    said
}

#[track_caller]
fn says(said: String, words: &str) {
    assert!(said.contains(words), "no {words:?} in {said:?}");
}

/// Only a client that was let in learns this.
const ADMITTED: &str = "has no crawl named";

fn openssl(folder: &Folder, line: &str) -> Vec<u8> {
    let mut command = Command::new("openssl");
    let output = command.args(line.split(' ')).current_dir(folder.path("")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

#[test]
fn passwords_and_tokens_work_and_are_never_printed() {
    if !has("nats-server") {
        return;
    }
    let fleet = secured(Folder::new(), "authorization { user: ana, password: \"hunter2/@\" }");
    let variables = [("NATS_USER", "ana"), ("NATS_PASSWORD", "hunter2/@")];
    says(attempt(&fleet, "ana:hunter2%2F%40@", "", &[]), ADMITTED);
    says(attempt(&fleet, "", "", &variables), ADMITTED);
    says(attempt(&fleet, "", "--help", &variables), "NATS_PASSWORD");
    says(attempt(&fleet, "ana:hunter2@", "", &variables), "check the user and password");
    says(attempt(&fleet, "", "", &[]), "authorization violation");
    for login in ["ana:hunter2/@@", "hunter2#x@", "hunter2,x@"] {
        says(attempt(&fleet, login, "", &[]), "percent-encoded");
    }
    says(attempt(&fleet, "", "", &[("NATS_NKEY", "SUAhunter2")]), "names no file");
    fleet.folder.write("wrong", SECRET);
    says(attempt(&fleet, "", "--creds wrong", &[]), "wrong: is not a NATS .creds file");
    says(attempt(&fleet, "", "--nkey wrong", &[]), "wrong: has no user's NKey seed");
    says(attempt(&fleet, "", "--tlsca wrong", &[]), "wrong: is not a PEM file");

    let fleet = secured(Folder::new(), "authorization { token: hunter2 }");
    says(attempt(&fleet, "hunter2@", "", &[]), ADMITTED);
    says(attempt(&fleet, "", "", &[("NATS_TOKEN", SECRET)]), ADMITTED);
}

#[test]
fn tls_takes_a_private_authority_and_a_clients_certificate() {
    if !has("nats-server") {
        return;
    }
    let folder = Folder::new();
    let new = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";
    openssl(&folder, &format!("{new} -subj /CN=ca -keyout ca.key -out ca.pem"));
    for name in ["server", "client"] {
        let uses = "-addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1";
        let files = format!("-CA ca.pem -CAkey ca.key -keyout {name}.key -out {name}.pem");
        openssl(&folder, &format!("{new} -subj /CN={name} {uses} {files}"));
    }
    let tls =
        "cert_file: server.pem, key_file: server.key, ca_file: ca.pem, verify: true, timeout: 60";
    let fleet = secured(folder, &format!("tls {{ {tls} }}"));
    let variables =
        [("NATS_CA", "ca.pem"), ("NATS_CERT", "client.pem"), ("NATS_KEY", "client.key")];
    says(
        attempt(&fleet, "", "--tlsca ca.pem --tlscert client.pem --tlskey client.key", &[]),
        ADMITTED,
    );
    says(attempt(&fleet, "", "", &variables), ADMITTED);
    says(attempt(&fleet, "", "", &[]), "check --tlsca");
    says(attempt(&fleet, "", "--tlsca ca.pem", &[]), "cannot connect");
    says(attempt(&fleet, "", "--tlscert client.pem", &[]), "go together");
}

/// An NKey is its prefix, its 32 bytes and their CRC-16, in base 32.
fn nkey(prefix: &[u8], der: &[u8]) -> String {
    let mut bytes = [prefix, &der[der.len() - 32..]].concat();
    let shift = |crc: u16, _| (crc << 1) ^ if crc >> 15 == 1 { 0x1021 } else { 0 };
    let crc = bytes.iter().fold(0, |crc, byte| (0..8).fold(crc ^ (u16::from(*byte) << 8), shift));
    bytes.extend(crc.to_le_bytes());
    let bit = |at: usize| bytes.get(at / 8).map_or(0, |byte| usize::from(byte >> (7 - at % 8) & 1));
    let digit = |at| (at..at + 5).fold(0, |digit, at| digit * 2 + bit(at));
    let letter = |at| char::from(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"[digit(at)]);
    (0..bytes.len() * 8).step_by(5).map(letter).collect()
}

#[test]
fn an_nkey_signs_in() {
    if !has("nats-server") {
        return;
    }
    let folder = Folder::new();
    openssl(&folder, "genpkey -algorithm ed25519 -out user.pem");
    let seed = nkey(&[0x95, 0], &openssl(&folder, "pkey -in user.pem -outform DER"));
    let public = nkey(&[0xa0], &openssl(&folder, "pkey -in user.pem -outform DER -pubout"));
    folder.write("user.nk", format!("\u{feff}# a worker\r\n{seed} \r\n"));
    let fleet = secured(folder, &format!("authorization {{ users: [{{ nkey: {public} }}] }}"));
    says(attempt(&fleet, "", "--nkey user.nk", &[]), ADMITTED);
    says(attempt(&fleet, "", "", &[]), "--nkey");
}

#[test]
fn a_server_that_is_down_or_lacks_jetstream_is_named() {
    if !has("nats-server") {
        return;
    }
    let mut fleet = Fleet::with(Folder::new(), "");
    says(fleet.folder.run_expecting(1, &fleet.line("work")).stderr, "offers no JetStream");
    fleet.nats.kill();
    says(attempt(&fleet, "ana:hunter2@", "", &[]), "`nats-server -js` is running");
}

#[test]
fn an_account_that_demands_limits_gets_them_and_an_old_server_gets_no_replicas() {
    if !has("nats-server") {
        return;
    }
    let account = "accounts { A { jetstream { max_file: 400MB, max_bytes_required: true }, users: [{user: a}] } }";
    let fleet = secured(Folder::new(), &format!("{account}\nno_auth_user: a"));
    let site = Mock::start(|hit| Reply::page(&hit.target, &["/a"]));
    let submit = format!("submit {} {BRISK}", site.url);
    // Each repeat meets the job that is queued, and so a conflict.
    (0..6).for_each(|_| drop(fleet.run(&submit)));
    fleet.run("work --until-empty");
    assert_eq!(fleet.status()["done"], 1);

    let is_recent =
        fleet.nats.with(async |jetstream| jetstream.client().is_server_compatible(2, 9, 21));
    let replicated =
        fleet.folder.command(&fleet.line(&format!("{submit} --name three --replicas 3"))).output();
    let said = String::from_utf8(replicated.unwrap().stderr).unwrap();
    assert_eq!(said.contains("upgrade it to 2.9.21"), !is_recent, "{said}");
}
