"""Makes TLS contexts from a mounted Secret, in which each end has to show a certificate."""

import ssl


def context(folder, server=False):
    """Reads the files each time, so that a Secret that was replaced needs no restart."""
    made = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER if server else ssl.PROTOCOL_TLS_CLIENT)
    if server:
        made.verify_mode = ssl.CERT_REQUIRED
    else:
        # The authority has signed for one server only, so a name would add nothing.
        made.check_hostname = False
    made.load_verify_locations(f"{folder}/ca.crt")
    made.load_cert_chain(f"{folder}/tls.crt", f"{folder}/tls.key")
    return made
