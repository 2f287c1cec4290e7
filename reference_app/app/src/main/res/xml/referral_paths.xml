<?xml version="1.0" encoding="utf-8"?>
<paths>
    <cache-path
        name="referrals"
        path="referrals/" />
</paths>
