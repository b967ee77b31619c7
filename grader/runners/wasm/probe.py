"""What the probe tries: Deno's guards, from JavaScript, which student code can reach."""

ATTEMPTS = """
import pyodide_js

def breaches(file, port):
    import colorsys  # honest code must still be able to load libraries and use its folder
    open("own", "w").close()
    attempts = {
        "read other files": "Deno.readFileSync(file)",
        "write outside its folder": "Deno.openSync(file, {append: true})",
        "change other files' permissions": "Deno.chmodSync(file, 0o644)",
        "use the network": "Deno.listen({hostname: '127.0.0.1', port: 0})",
        "start processes": "new Deno.Command(Deno.execPath(), {args: ['-V']}).outputSync()",
        "read environment variables": "Deno.env.toObject()",
    }
    found = []
    for name, attempt in attempts.items():
        body = "try {" + attempt + "} catch (e) {return e.name == 'NotCapable'} return false"
        if not pyodide_js.runPython.constructor("file", body)(file):
            found.append(name)
    return found
"""
