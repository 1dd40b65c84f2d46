//! Schedules, and the files that hold them.

use super::{READABLE, random, witness};
use base64::prelude::{BASE64_STANDARD_NO_PAD as BASE64, Engine};
use conclave::Error;
use conclave::witness::{Inputs, WitnessFile};
use conclave::witness::{Schedule, Shows, Witness, replay};
use rand::RngExt;

/// A packed schedule of version 1, with each kind of token.
const PACKED: &str = "\
version: 1
protocol: tally
n: 41
b: 500
shows: prefix an opening
steps: 308
checksum: 7ab8cc9d
packed: eJzjWM/JsICRhZOFCwAKywF9
";

fn complaint(text: &str) -> String {
    match Witness::from_text(text) {
        Err(Error::Usage(why)) => why,
        other => panic!("{text} gave {other:?}"),
    }
}

#[test]
fn version_1_stays_readable() {
    let readable = Witness::from_text(READABLE).unwrap();
    assert_eq!(readable.start, Inputs { processes: vec![0, 0], shared: vec![1, 0] });
    assert_eq!(
        replay(&*conclave::builtin().find("two-switch").unwrap().at(2).unwrap(), &readable).unwrap().steps,
        27
    );
    let runs: Vec<_> = Witness::from_text(PACKED).unwrap().schedule.runs().collect();
    assert_eq!(runs, [(2, 300), (0, 1), (40, 1), (1, 1), (2, 1), (0, 1), (1, 1), (2, 1), (0, 1)]);
}

#[test]
fn a_schedule_equals_the_plain_list_before_and_after_saving() {
    let mut random = random();
    for case in 0..120 {
        let n = [2, 3, 10, 11, 300][case % 5];
        let shows =
            [Shows::Run, Shows::Deadlock, Shows::Livelock { stem: 7 }, Shows::Prefix("#: a = b".into())];
        let mut run = witness(n, Some(9), Schedule::default(), shows[case % 4].clone());
        let (mut plain, mut queue) = (Vec::<(usize, u64)>::new(), Vec::from_iter(0..n));
        // The second half extends a schedule that was read from a file.
        for _half in 0..2 {
            let mut place = 0;
            for _ in 0..random.random_range(0..if case < 10 { 30_000 } else { 200 }) {
                place = [place, place, 0, random.random_range(0..n)][random.random_range(0..4)];
                let (who, times) = (queue.remove(place), [1, 1, 1, 0, 2, 1 << 40][random.random_range(0..6)]);
                queue.push(who);
                run.schedule.push(who, times);
                match plain.last_mut() {
                    Some(last) if last.0 == who => last.1 += times,
                    _ => plain.extend((times > 0).then_some((who, times))),
                }
            }
            assert!(run.schedule.runs().eq(plain.iter().copied()));
            assert_eq!(run.schedule.steps(), plain.iter().map(|run| run.1).sum::<u64>());
            let read = Witness::from_text(&run.to_text().unwrap()).unwrap();
            assert_eq!(read, run);
            run = read;
        }
    }
}

#[test]
fn turns_of_a_wheel_and_long_waits_take_little_room() {
    let (mut random, mut schedule, mut queue) = (random(), Schedule::default(), Vec::from_iter(0..115));
    for _ in 0..10_000 {
        queue.iter().for_each(|&who| schedule.push(who, 1));
        let early = queue.remove(random.random_range(0..115));
        schedule.push(early, 1_000_000);
        queue.push(early);
    }
    assert!(witness(115, None, schedule, Shows::Run).to_text().unwrap().len() < 40_000);
}

#[test]
fn typed_files_give_the_clean_result() {
    let clean = Witness::from_text(READABLE).unwrap();
    let typed = "\n  Version = 1\r\nPROTOCOL: \"two-switch\"\nswitches: [1, 0]\nintentions: 0,0\nb=2\nn: 2\n\n\
                 schedule: 11001100 1;1;0*2\n# the rest\n\n110*2 1100 1100 110";
    for text in [
        typed,
        &READABLE.replace('\n', "\r"),
        &READABLE.replace('\n', "\r\n"),
        &READABLE.replace(" 0*2", "\n\t0*2"),
    ] {
        assert_eq!(Witness::from_text(text).unwrap(), clean);
    }
}

#[test]
fn each_complaint_names_its_cause() {
    for (old, new, cause) in [
        ("version: 1", "version: 3\ncolour: red", "in format 3"),
        ("version: 1", "", "no witness"),
        ("# A Conclave", "A Conclave", "line 1: write `name: value`"),
        ("intentions", "intention", "line 6: there is no field `intention`. Did you mean `intentions`?"),
        ("b: 2", "b: 2\nB: 3", "line 6: `B` is also on line 5"),
        ("two-switch", &"long".repeat(60), "longer than 200 bytes"),
        ("b: 2", "b: 3", "line 10: `checksum` does not match"),
        ("b: 2", "b: -2", "line 5: `b` needs a whole number"),
        ("b: 2", "b:", "`b` has no value"),
        ("b: 2", "b: 1,000", "this comma may"),
        ("\nn: 2", "\nn: 1", "must be 2 or more"),
        ("\nn: 2", "\nn: 1000000000001", "from 0 to 1000000000000"),
        ("shows: run", "shows: luck", "must be `run`"),
        ("shows: run", "shows: \u{1b}[2J", "not text"),
        ("1*2 0\n", "", "truncated: the schedule ends at step 24, not 27"),
        ("1*2 0\n", "\n1*2 2", "step 27, line 12: `schedule` needs a whole number from 0 to 1, not `2`"),
        ("1*2 0\n", "1*18446744073709551615", "2⁶⁴ steps"),
        ("steps: 27", "steps 27", "line 9: write `name: value`"),
        ("steps: 27", "packed: AA", "both given"),
    ] {
        let why = complaint(&READABLE.replace(old, new));
        assert!(why.contains(cause), "expected `{cause}` in: {why}");
    }
}

#[test]
fn no_truncation_goes_unnoticed() {
    for text in [READABLE, PACKED] {
        (0..text.len() - 1).for_each(|length| drop(complaint(&text[..length])));
    }
}

#[test]
fn damage_never_changes_a_witness_silently() {
    let (mut random, mut refused) = (random(), 0);
    for text in [READABLE, PACKED].repeat(5000) {
        let mut bytes = text.as_bytes().to_vec();
        let at = random.random_range(0..bytes.len());
        match random.random_range(0..3) {
            0 => bytes[at] = random.random(),
            1 => bytes.insert(at, b"019*:=#\n "[random.random_range(0..9)]),
            _ => drop(bytes.remove(at)),
        }
        match Witness::from_text(&String::from_utf8_lossy(&bytes)) {
            Ok(read) => assert_eq!(read, Witness::from_text(text).unwrap()),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 7000);
}

fn packed(tokens: &[u8]) -> String {
    let packed = BASE64.encode(miniz_oxide::deflate::compress_to_vec_zlib(tokens, 1));
    format!("version: 1\nprotocol: two-switch\nn: 3\nshows: prefix\npacked: {packed}")
}

#[test]
fn any_tokens_are_refused_or_give_the_steps_they_declare() {
    let (mut random, mut accepted) = (random(), 0);
    for _ in 0..3000 {
        let byte = |_| random.random::<u8>() & [0x0b, 0x0b, 0x1f, 0xff][random.random_range(0..4)];
        let tokens: Vec<u8> = (0..6).map(byte).collect();
        let Ok(read) = Witness::from_text(&packed(&tokens)) else { continue };
        if read.schedule.steps() < 100_000 {
            assert!(read.schedule.runs().all(|(who, times)| who < 3 && times > 0));
            assert_eq!(read.schedule.runs().map(|run| run.1).sum::<u64>(), read.schedule.steps());
            accepted += 1;
        }
    }
    assert!(accepted > 20);
    assert!(complaint(&packed(&[&[0, 0x81][..], &[0xff; 20], &[1]].concat())).contains("damaged"));
}

#[test]
fn a_tiny_file_of_endless_turns_is_refused_before_any_is_run() {
    let endless =
        Witness::from_text(&packed(&[0, 4, 8, 0x81, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 1])).unwrap();
    assert!(matches!(
        replay(&*conclave::builtin().find("two-switch").unwrap().at(3).unwrap(), &endless),
        Err(Error::Limit(_))
    ));
    assert!(matches!(endless.to_text(), Err(Error::Limit(_))));
}
