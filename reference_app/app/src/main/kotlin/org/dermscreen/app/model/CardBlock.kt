package org.dermscreen.app.model

import org.commonmark.ext.gfm.tables.TableBlock
import org.commonmark.ext.gfm.tables.TablesExtension
import org.commonmark.node.Code
import org.commonmark.node.FencedCodeBlock
import org.commonmark.node.HardLineBreak
import org.commonmark.node.Heading
import org.commonmark.node.HtmlBlock
import org.commonmark.node.HtmlInline
import org.commonmark.node.IndentedCodeBlock
import org.commonmark.node.ListItem
import org.commonmark.node.Node
import org.commonmark.node.Paragraph
import org.commonmark.node.SoftLineBreak
import org.commonmark.node.Text
import org.commonmark.parser.Parser

/** A piece of a model card, as plain text: links lead nowhere and HTML is not interpreted. */
sealed interface CardBlock {
    data class Title(val text: String) : CardBlock

    data class Prose(val text: String) : CardBlock

    data class Item(val text: String) : CardBlock

    /** A table's row: its first cell, then the others under their columns' names. A phone has no room for a grid. */
    data class Row(val title: String, val cells: List<Pair<String, String>>) : CardBlock
}

fun parseModelCard(markdown: String): List<CardBlock> =
    Parser.builder().extensions(listOf(TablesExtension.create())).build().parse(markdown).blocks()

private val Node.children: List<Node> get() = generateSequence(firstChild) { it.next }.toList()

private fun Node.blocks(): List<CardBlock> = when (this) {
    is Heading -> listOf(CardBlock.Title(text()))
    is Paragraph -> listOf(if (parent is ListItem) CardBlock.Item(text()) else CardBlock.Prose(text()))
    is FencedCodeBlock -> listOf(CardBlock.Prose(literal.trimEnd()))
    is IndentedCodeBlock -> listOf(CardBlock.Prose(literal.trimEnd()))
    is HtmlBlock -> listOf(CardBlock.Prose(literal))
    is TableBlock -> rows()
    else -> children.flatMap { it.blocks() }
}

private fun TableBlock.rows(): List<CardBlock> {
    val rows = children.flatMap { it.children }.map { row -> row.children.map { it.text() } }
    return rows.drop(1).map { cells -> CardBlock.Row(cells.first(), rows.first().zip(cells).drop(1)) }
}

private fun Node.text(): String = when (this) {
    is Text -> literal
    is Code -> literal
    is HtmlInline -> literal
    is SoftLineBreak -> " "
    is HardLineBreak -> "\n"
    else -> children.joinToString("") { it.text() }
}
