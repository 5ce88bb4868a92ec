"""The usual mistakes, by name."""

MISTAKES = {
    "eleven equally likely totals": "There are eleven totals, but it is the 36 pairs of faces that are equally likely.",
    "unordered pairs": "A 1 and a 2 can fall in two ways. Imagine one red die and one blue.",
    "multiplying alternatives": (
        "Chances multiply for “this and that”. For “this or that”, when both cannot happen, add."
    ),
    "adding overlapping chances": (
        "It can happen more than once, so adding counts some cases twice. Find the chance of never."
    ),
    "chips for pips": "A chip's number is not how often it comes. Count its pips.",
    "only my own roll": "Everyone's rolls pay, and everyone's sevens count. A turn has four rolls.",
    "assuming independence": "These hang on the same roll, so their variances do not simply add.",
    "a variance for each total": "If one total comes, the others do not. So their variances do not simply add.",
    "the mean of the square": "That is E[X²]. The variance is what is left after taking off the square of the mean.",
    "adding spreads": "Over independent rolls variances add, so the spread grows with the square root.",
    "the variance for the spread": "That is the variance. The standard deviation is its square root.",
    "exactly for at most": "Other outcomes do as well. Add up all of them.",
    "leaving out the edge": "At most includes the number itself.",
    "not counting the success": "That counts the failures. The try that succeeds is a try too.",
    "counting the success": "Only the failed tries cost extra turns. They average one less than all the tries.",
    "the gambler's fallacy": "Dice have no memory. After any run of bad luck, the next roll is as it ever was.",
    "the mean of a maximum": "That is the larger mean. But either wait can be the later, so both take longer.",
    "the earlier for the later": "That is the wait for the first of the two. The question asks for the last.",
    "one after the other": "The two waits run at the same time, so the whole is less than their sum.",
    "the wrong side": "That uses the chance of the opposite event. Take that chance from 1.",
    "rounding the wrong way": "Half a card was rounded the other way. See again which way the rule goes.",
    "half a card": "Cards are whole, so the half must be rounded.",
    "a forgotten 7": "One roll in six is a 7, and here that changes things.",
    "pooling the piles": "The pile is chosen first, so a card in the small pile is likelier than one in the large.",
    "swapping the condition": "The chance of A given B is not that of B given A.",
    "the joint chance for the conditional": "That is the chance of both. Divide it by the chance of what you saw.",
    "ignoring the evidence": "That was the chance before you saw anything. What you saw favours one side.",
    "the bill over the mean income": (
        "Cards come in lumps and at the wrong times, and what is left over was paid for too."
    ),
    "waiting for a streak": "The cards need not come on successive rolls. One that has come is kept.",
    "no square root": (
        "An error shrinks with the square root of the number of games, so halving it takes four times as many."
    ),
    "spread for error": "That is how single results vary. Their mean varies far less.",
    "error for margin": "That is the standard error. The margin is 1.96 times as large.",
    "one noisy side": "Both means are uncertain, and their variances add.",
    "too many degrees of freedom": "The counts must add up to the number of rolls, so one of them is not free.",
    "one test among many": "Every comparison is another chance of a false alarm.",
    "a forgotten road": "A step costs half where the driver has a road on the tile.",
    "a forgotten desert": "The wait to leave the desert costs no cards, but it does cost turns.",
    "a forgotten price": "The build has to be paid for first, out of the old income.",
    "ignoring who goes first": "If both would finish in the same round, the earlier seat wins.",
    "playing for the mean": "Only finishing in time counts here, however late a failure would be.",
    "sunk cost": "Cards already spent are gone either way. Compare only what is still to come.",
}
