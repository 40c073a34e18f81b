"""The HTML that a notebook shows for a result or a plan."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from html import escape

# The frame is sandboxed, so the notebook cannot measure the page. It asks the page for its height.
# No script runs while a browser prints, and paper is narrower than most screens, so more lines wrap
# there. The page is printed smaller, to fit the height that it had on the screen.
IN_PAGE = """
<style>
main { padding: 0 4px 44px; }
[id$=origin], [id$=spills], [id$=settings] { display: none; }
@media print { body { zoom: 0.8; } }
</style>
<script>
addEventListener("message", ({ ports: [notebook] }) => {
  const sendHeight = () => notebook?.postMessage(document.documentElement.offsetHeight);
  sendHeight();  // An observer is not called until the frame is scrolled into view.
  new ResizeObserver(sendHeight).observe(document.body);
});
</script>
"""
ON_LOAD = """
const { port1, port2 } = new MessageChannel();
port1.onmessage = ({ data }) => this.style.height = `${Number(data) + 1}px`;
this.contentWindow.postMessage('height', '*', [port2]);
"""


def frame(report: str) -> str:
    """A page of --report. Its frame keeps its names and styles from the rest of the notebook."""
    page = report.replace("</body>", IN_PAGE + "</body>")
    return (f'<iframe title="splitmr report" sandbox="allow-scripts" srcdoc="{escape(page)}" '
            f'onload="{escape(ON_LOAD)}" style="width: 100%; height: 480px; border: 0"></iframe>')


def caption(text: str) -> str:
    """Jupyter removes frames from a notebook that it does not trust, but it keeps this."""
    return f"<p>{escape(text)}</p>"


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(tag: str, cells: Sequence[object]) -> str:
        texts = (escape(shortened(str(cell))) for cell in cells)
        return "".join(f'<{tag} style="text-align: left">{text}</{tag}>' for text in texts)

    body = "".join(f"<tr>{line('td', row)}</tr>" for row in rows)
    # The classes keep Jupyter from reading text between two dollar signs as mathematics.
    return ('<div class="tex2jax_ignore mathjax_ignore" style="overflow-x: auto">'
            f"<table><thead><tr>{line('th', columns)}</tr></thead><tbody>{body}</tbody></table>"
            "</div>")


def shortened(text: str) -> str:
    """A notebook is saved as UTF-8, so a byte that is not valid there is shown as an escape."""
    return (text if len(text) <= 200 else text[:200] + "...").encode(
        errors="backslashreplace").decode()
