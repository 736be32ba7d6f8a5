"""Makes TLS contexts from a mounted Secret, in which each end has to show a certificate."""

import ssl


def context(folder, server=False, check_name=False):
    """Reads the files each time, so that a Secret that was replaced needs no restart."""
    made = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER if server else ssl.PROTOCOL_TLS_CLIENT)
    if server:
        made.verify_mode = ssl.CERT_REQUIRED
    else:
        made.check_hostname = check_name
    made.load_verify_locations(f"{folder}/ca.crt")
    made.load_cert_chain(f"{folder}/tls.crt", f"{folder}/tls.key")
    return made
