//! Edge lists whose columns hold two kinds of node, and those with negative weights.

use crate::graph::{BuildSettings, Negative};
use crate::read::ReadSettings;
use crate::tests::support::{Files, cells, edge_texts, graph};

fn two_mode(wanted: bool) -> ReadSettings {
    ReadSettings { two_mode: Some(wanted), ..ReadSettings::default() }
}

#[test]
fn overlapping_ids_are_asked_about_only_under_the_names_of_two_things() {
    for header in ["user_id,movie_id", "Customer,Product", "authorId,paperId", "drug,disease"] {
        let edges = format!("{header}\n1,2\n2,2\n");
        Files::new(&edges, "").is_refused("--two-mode yes");
        let count =
            |wanted| Files::new(&edges, "").read_with(&two_mode(wanted)).unwrap().node_count();
        assert_eq!([count(true), count(false)], [3, 2]);
    }
    for header in [
        "follower,followed",
        "source,target",
        "user1,user2",
        "from_user,to_user",
        "user_id,friend_id",
        "paper_id,cited_paper_id",
        "u,v",
        "employee,manager",
        "id1,id2",
        "Gene A,Gene B",
    ] {
        assert_eq!(graph(&format!("{header}\n1,2\n2,3\n"), "").two_mode, None, "{header}");
    }
}

#[test]
fn ids_get_a_prefix_only_where_they_would_collide() {
    let colliding = Files::new("user,film\n7,7\n8,7\n", "").read_with(&two_mode(true)).unwrap();
    assert_eq!(edge_texts(&colliding), ["film:7-user:7:1", "film:7-user:8:1"]);
    assert_eq!(colliding.side(0), Some(("film", "7")));
    let apart = "Customer,Product\nann,tea\nbob,tea\nbob,jam\n";
    for graph in [graph(apart, ""), Files::new(apart, "").read_with(&two_mode(true)).unwrap()] {
        assert!(graph.ids.iter().eq(["ann", "bob", "jam", "tea"]));
        assert_eq!(
            [graph.side(1), graph.side(2)],
            [Some(("Customer", "bob")), Some(("Product", "jam"))]
        );
    }
    let unnamed = String::from_iter((0..30).map(|row| format!("{} {}\n", row % 7, 100 + row % 5)));
    assert_eq!(graph(&unnamed, "").two_mode.unwrap().sizes(), [7, 5]);
}

#[test]
fn a_node_table_joins_its_side() {
    let edges = "user_id,film_id\n1,1\n2,2\n3,1\n4,2\n";
    let read = |nodes| Files::new(edges, nodes).read_with(&two_mode(true));
    // The films sort first.
    assert_eq!(cells(&read("film,a\n1,x\n2,y\n").unwrap(), "a"), ["x", "y", "", "", "", ""]);
    assert_eq!(cells(&read("id,a\n1,x\n2,y\n").unwrap(), "a"), ["x", "y", "", "", "", ""]);
    let users = read("a,UserID\nx,1\ny,9\n").unwrap();
    assert_eq!(
        (cells(&users, "a"), users.side(6)),
        (vec!["", "", "x", "", "", "", "y"], Some(("user_id", "9")))
    );
    let unclear =
        Files::new("user,film\n1,2\n2,1\n", "id,a\n1,x\n2,y\n").read_with(&two_mode(true));
    assert!(unclear.unwrap_err().to_string().contains("fit both kinds"));
    let unlinked = graph("customer_id,product_id\nann,tea\n", "id,a\ntea,x\njam,y\n");
    assert_eq!(unlinked.side(1), Some(("product_id", "jam")));
}

#[test]
fn negative_weights_are_dropped_or_turned_on_request() {
    let files = Files::new("a,b,0.5\nb,c,-0.25\n", "");
    let message = files.read_with(&ReadSettings::default()).unwrap_err().to_string();
    assert!(message.contains("--negative drop") && message.contains("--negative absolute"));
    assert!(!message.contains("--unweighted"));
    let edges = |negative| {
        let build = BuildSettings { negative: Some(negative), ..BuildSettings::default() };
        edge_texts(&files.read_with(&ReadSettings { build, ..ReadSettings::default() }).unwrap())
    };
    assert_eq!(edges(Negative::Drop), ["a-b:0.5"]);
    assert_eq!(edges(Negative::Absolute), ["a-b:0.5", "b-c:0.25"]);
}
