//! Small files in the shapes that turn up, and the messages for those that cannot be read.

use graphsieve_graph::Direction;
use graphsieve_io::{Format, ReadOptions};

/// The number of nodes and the edges by label, or the error.
fn outline(options: &ReadOptions, bytes: &[u8]) -> String {
    let file = match options.read_from(bytes, "f") {
        Ok(file) => file,
        Err(error) => return error.to_string(),
    };
    let edge = |(u, v)| {
        let mut ends = [u, v].map(|end| file.labels.get(end).to_string());
        ends.sort();
        ends.join("-")
    };
    let mut edges: Vec<String> = file.graph.edges().map(edge).collect();
    edges.sort();
    format!("{}: {}", file.graph.node_count(), edges.join(" "))
}

fn assert_all(options: &ReadOptions, expected: &str, texts: &[&str]) {
    for text in texts {
        assert_eq!(outline(options, text.as_bytes()), expected, "{text:?}");
    }
}

#[test]
fn a_numbered_path_in_many_spellings() {
    let texts = [
        "1 2\n2 3",
        "# a, b\n\n1\t2\r\n2 3\r3  3\n",
        "\u{feff}x,y\n1,2\n2,3\n,\n",
        "Results\n\nweight;Source;Target\n0,5;1;2\n1,5;2;3\n",
        "1.0,2.0\n2,3.000e+00\n",
        "1 2 {'a': 1, 'b': 2}\n2 3 {'a': 1, 'b': 2}\n",
        ",0,1\n0,1,2\n1,2,3\n",
        "\"a\" \"b\"\n\"1\" 1 2\n\"2\" 2 3\n",
        "from,to\n1,2\nfrom,to\n2,3\n",
        "from,to\nint64,(id)\n1,2\n2,3\n",
        "c x\np col 3 4\ne 1 2\ne 2 3\n",
        "p td 3 2\n1 2\nc x\n2 3\n",
        "3 3 2\n2 1\n3 2\n",
        "%%MatrixMarket matrix array real symmetric\n3 3\n0\n1\n0\n0\n1\n0\n",
        "3 2\n2\n1 3\n2\n",
        "*Vertices 3\n*Arcs\n1 2\n*Edgeslist\n2 3\n",
    ];
    assert_all(&ReadOptions::new(), "3: 1-2 2-3", &texts);
}

#[test]
fn a_named_path_in_many_spellings() {
    let texts = [
        "Zoë,A B\nA B,C\n",
        "node1\tnode2\nZoe\u{308}\tA B\nC\tA B\nZoë\tA B\n",
        "a;b;n\n\"Zoë\" ; A B;1\nA B;C;2\n",
        "Zoë,A B,friend\nA B,C,C\n",
        "Zoë,A B,n/a\nA B,C,3\n",
        "*vertices 3\n1 Zoë\n2 \"A B\"\n3 C\n*edges\n1 2\n2 3\n",
        "graph [ edge [ source 1 target 2 ] node [ id 1 label \"Zo&euml;\" ] \
         node [ id 2 label \"A B\" ] node [ id 3 label \"C\" ] edge [ source 3 target 2 ] ]",
        "<graphml><graph><node id='Zo&#235;'/><node id='A B'/><node id='C'/>\
         <edge source='Zoë' target='A B'/><edge source='C' target='A B'/></graph></graphml>",
        "<graphml><key id='k' attr.name='name'/><graph><node id='1'><data key='k'>Zo&#235;</data>\
         </node><node id='2'><data key='k'>\n A&#32;B </data></node><node id='3'><data key='k'>\
         <![CDATA[C]]></data></node><edge source='1' target='2'/><edge source='3' target='2'/>\
         </graph></graphml>",
    ];
    assert_all(&ReadOptions::new(), "3: A B-C A B-Zoë", &texts);
    let utf16 = "\u{feff}Zoë\tC\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    assert_eq!(outline(&ReadOptions::new(), &utf16.collect::<Vec<u8>>()), "2: C-Zoë");
}

#[test]
fn labels_and_options_shape_the_graph() {
    let options = ReadOptions::new;
    assert_all(&options(), "3: left:1-right:1 left:1-right:2", &["% bip\n1 1\n1 2\n"]);
    assert_all(&options(), "3: #a-#b #a-c", &["#a,#b\n#a,c\n"]);
    assert_all(&options(), "3: 4000000000-7 7-90000000000", &["7 4000000000\n7 90000000000\n"]);
    assert_all(&options(), "5: 1-2 2-3 ann-bo", &["from,to\nann,bo\n1,2\n2,3\n"]);
    assert_all(&options(), "2: 4000000000-7", &["7 4000000000\n"]);
    assert_all(&options().direction(Direction::Both), "3: 1-2", &["1 2\n2 1\n2 3\n"]);
    assert_all(&options().header(true), "5: 1-2 2-3", &["5 2\n1 2\n2 3\n"]);
    assert_all(&options().header(false), "4: 1-2 2-3 2-5", &["5 2\n1 2\n2 3\n"]);
    let metis = || options().format(Format::Metis);
    assert_all(&metis(), "3: 1-2 2-3", &["3 2\n2\n\n2\n", "3 2\n\n3 1\n\n"]);
    assert_all(&metis().direction(Direction::Both), "3: 1-2", &["3 1\n2\n1\n2\n"]);
    let scored = options().columns("P", "q").score_column("s").min_score(0.5);
    assert_all(&scored, "3: a-b", &["s,p,q\n0.5,a,b\n0.4,b,c\n", "#s\tp\tq\n1\ta\tb\n0\tb\tc\n"]);
}

#[test]
fn messages_name_the_line_and_the_cause() {
    let deep = format!("graph [ {}", "a [ ".repeat(2000));
    let cases = [
        ("", "f: the file is empty"),
        ("from,to\n#a,b\nb,c\n", "line 2: \"#a,b\" may be a comment or an edge"),
        ("1,2\n#DIV/0!,2\n2,3\n", "line 2: \"#DIV/0!\" among numbered nodes"),
        ("1 2\n2 3\n３ 4\n", "line 3"),
        ("from,to\nfrom,a\nfrom,to\n", "line 3: the row may be a copy of the header"),
        ("1 2\n3\n", "line 2: expected two nodes"),
        ("5 2\n1 2\n2 3\n", "line 1: the row may be an edge, or a size line"),
        ("1,2\n2,3\nTotal,5\n", "line 3: \"Total\" among numbered nodes"),
        ("from,to\nSmith, J,Doe\na,b\n", "line 2: expected 2 columns"),
        ("a \"b\nc d\n", "line 1: expected a closing quote"),
        ("1 2 3 4\n2 3 4\n3 4\n", "adjacency list"),
        ("% sym\n% 3 3 3\n1 2\n", "ends after 1 of the 3 edges"),
        ("p edge 3 3\ne 1 2\n", "line 2: the file ends after 1 of its 3"),
        ("p edge 3 1\ne 1 4\n", "line 2: expected a node from 1 to 3"),
        ("p edge 900000000 0\n", "--max-nodes"),
        ("Bw\nC\n", "line 2: expected 1 characters"),
        ("Bw\nBw\n", "several"),
        (
            "graph [\n node [ id 1 ]\n node [ id 1 ] ]",
            "line 3: the node id \"1\" is declared twice",
        ),
        ("graph [\n node [ label \"a ]\n]\n", "line 2: expected a closing quote"),
        ("<graphml>\n<graph>\n<node id='a'/>\n", "line 3: the file ends inside an element"),
        ("a -> b\nc -> d\n", "--columns 1,3"),
        ("a pp b\nb pd c\n", "--columns 1,3"),
        ("(1, 2)\n(2, 3)\n", "brackets or colons"),
        ("1: 2\n2: 1\n", "brackets or colons"),
        (&deep, "deeper than 1000"),
    ];
    for (text, expected) in cases {
        let message = outline(&ReadOptions::new(), text.as_bytes());
        assert!(message.contains(expected), "{text:?} gave {message}");
    }
}
