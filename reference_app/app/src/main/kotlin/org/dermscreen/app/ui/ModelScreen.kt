package org.dermscreen.app.ui

import androidx.compose.foundation.layout.Arrangement
import androidx.compose.foundation.layout.Box
import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.layout.PaddingValues
import androidx.compose.foundation.layout.padding
import androidx.compose.foundation.lazy.LazyColumn
import androidx.compose.foundation.lazy.items
import androidx.compose.material3.HorizontalDivider
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.ui.Modifier
import androidx.compose.ui.platform.LocalResources
import androidx.compose.ui.res.stringResource
import androidx.compose.ui.semantics.semantics
import androidx.compose.ui.unit.dp
import org.dermscreen.app.ModelState
import org.dermscreen.app.R
import org.dermscreen.app.model.CardBlock

/** The model in use, the way to change it, and its model card. */
@Composable
fun ModelScreen(state: ModelState, onImport: () -> Unit, onUseBuiltIn: () -> Unit) {
    Page(R.string.model_title) {
        LazyColumn(
            modifier = Modifier.readableWidth(),
            contentPadding = PaddingValues(horizontal = 16.dp, vertical = 8.dp),
            verticalArrangement = Arrangement.spacedBy(8.dp),
        ) {
            item {
                Column(verticalArrangement = Arrangement.spacedBy(16.dp)) {
                    ModelWarning(state)
                    if (state is ModelState.Ready) Identity(state)
                    WideButton(R.string.import_model, Icons.Import, onImport, primary = false)
                    if (state.isImported) WideButton(R.string.use_built_in, Icons.Repeat, onUseBuiltIn, primary = false)
                    Caption(stringResource(R.string.import_caption))
                }
            }
            if (state is ModelState.Ready) items(state.model.card) { Block(it) }
        }
    }
}

@Composable
private fun Identity(state: ModelState.Ready) {
    Panel(stringResource(if (state.isImported) R.string.model_imported else R.string.model_built_in), Icons.Document) {
        Text(state.model.bundle.title(LocalResources.current))
        Caption(state.model.bundle.licence)
        Caption(stringResource(R.string.model_checked))
    }
}

@Composable
private fun Block(block: CardBlock) {
    when (block) {
        is CardBlock.Title -> Box(Modifier.padding(top = 16.dp)) { Heading(block.text) }

        is CardBlock.Prose -> Text(block.text)

        is CardBlock.Item -> Bullet(block.text)

        is CardBlock.Row -> Column(Modifier.semantics(mergeDescendants = true) {}) {
            HorizontalDivider(Modifier.padding(bottom = 8.dp))
            Text(block.title)
            for ((column, cell) in block.cells) {
                Caption(if (column.isEmpty()) cell else stringResource(R.string.card_cell, column, cell))
            }
        }
    }
}
