<?xml version="1.0" encoding="utf-8"?>
<resources xmlns:tools="http://schemas.android.com/tools">
    <string name="app_name">Dermscreen</string>
    <string name="app_name_build_check" tools:ignore="UnusedResources">Dermscreen build check (cannot screen)</string>
    <string name="research_only">Decision support for research. Not a medical device.</string>
    <string name="synthetic_title">Synthetic model</string>
    <string name="synthetic_body">Trained on generated pictures. Its results say nothing about real skin.</string>

    <string name="back">Back</string>
    <string name="cancel">Cancel</string>
    <string name="delete">Delete</string>
    <string name="close">Close</string>

    <string name="tab_start">Screen</string>
    <string name="tab_history">History</string>
    <string name="tab_model">Model</string>

    <string name="start_title">Screen a skin lesion</string>
    <string name="start_privacy">Works offline. Photos stay on this phone unless you share them.</string>
    <string name="take_photo">Take a photo</string>
    <string name="pick_photo">Choose a photo</string>
    <string name="tips_title">For a usable photo</string>
    <string name="tip_dermatoscope">Use a dermatoscope, with a clean lens and its light on.</string>
    <string name="tip_centre">Centre one lesion, with a little skin around it.</string>
    <string name="tip_focus">Hold still until the detail is sharp.</string>
    <string name="camera_refused_title">The camera is not allowed</string>
    <string name="camera_refused_body">You can still choose a photo, or allow the camera in this app’s settings.</string>
    <string name="open_settings">Open settings</string>

    <string name="camera_title">Take a photo</string>
    <string name="camera_hint">Centre the lesion. Tap it to focus, and pinch to zoom.</string>
    <string name="viewfinder">Camera viewfinder</string>
    <string name="capture">Capture</string>

    <string name="framing_title">Frame the lesion</string>
    <string name="framing_hint">Drag the frame over the whole lesion and some skin around it. Leave out any black surround.</string>
    <string name="framing_picture">The photo, with a frame around the part to screen</string>
    <string name="frame_size">Frame size</string>
    <string name="frame_left">Move the frame left</string>
    <string name="frame_right">Move the frame right</string>
    <string name="frame_up">Move the frame up</string>
    <string name="frame_down">Move the frame down</string>
    <string name="screen_lesion">Screen this lesion</string>

    <string name="busy_model">Checking the model…</string>
    <string name="busy_capture">Hold still…</string>
    <string name="busy_photo">Opening the photo…</string>
    <string name="busy_screening">Screening on this phone…</string>
    <string name="busy_storage">One moment…</string>

    <string name="result_title">Result</string>
    <string name="no_concern_title">No concern found</string>
    <string name="no_concern_advice">A screening can miss a cancer. Refer anyway if the lesion grows, changes, bleeds or itches, or if you or the patient are worried.</string>
    <string name="specialist_title">See a specialist</string>
    <string name="specialist_malignant_advice">This looks like a skin cancer. Refer the patient urgently. Only a specialist can confirm it.</string>
    <string name="specialist_precancerous_advice">This looks like a lesion that can turn into cancer, or is an early one. Refer the patient.</string>
    <string name="specialist_unknown_advice">The model does not know how serious this kind of lesion is. Refer the patient.</string>
    <string name="uncertain_title">Uncertain: a specialist must look</string>
    <string name="uncertain_advice">Cancer is not ruled out. Refer the patient, whichever class seems most likely.</string>
    <string name="uncertain_malignant_advice">The model is unsure, but the most likely class is a skin cancer. Refer the patient urgently.</string>
    <string name="retake_title">Retake the photo</string>
    <string name="retake_advice">This photo could not be judged, so nothing is ruled out. If a new one fails too, refer the patient.</string>

    <string name="reasons_title">Why</string>
    <string name="reason_high_entropy">The model cannot choose between classes.</string>
    <string name="reason_serious_not_ruled_out">A serious class cannot be ruled out.</string>
    <string name="reason_unfamiliar_picture">The picture is unlike those the model learned from.</string>
    <string name="reason_not_dermoscopy">This does not look like skin seen through a dermatoscope. Attach one, and leave the black surround out of the frame.</string>
    <string name="reason_blur">The photo is blurred. Hold still, and tap the lesion to focus.</string>
    <string name="reason_under_exposure">The photo is too dark. Turn the dermatoscope’s light on.</string>
    <string name="reason_over_exposure">The photo is too bright. Dim the light, and avoid glare.</string>
    <string name="reason_blank">The photo shows no detail. Check that nothing covers the lens.</string>
    <string name="reason_non_finite">The model could not compute an answer for this photo.</string>
    <string name="reason_too_small">The framed part has too few pixels. Use a larger frame or a larger photo.</string>

    <string name="result_picture">The screened photo</string>
    <string name="result_picture_with_heatmap">The screened photo, with a heatmap of the areas that counted most</string>
    <string name="heatmap_switch">Show heatmap</string>
    <string name="heatmap_caption">The glow shows what counted most for the top class. It does not mark the lesion’s edge.</string>

    <string name="classes_title">Likely classes</string>
    <string name="risk_benign">Benign</string>
    <string name="risk_precancerous">Precancerous</string>
    <string name="risk_malignant">Malignant</string>
    <string name="risk_unknown">Risk unknown</string>
    <string name="not_ruled_out">%1$s · not ruled out</string>
    <string name="percent">%1$d%%</string>
    <string name="percent_under_one" formatted="false">&lt;1%</string>
    <string name="percent_over_ninety_nine" formatted="false">&gt;99%</string>
    <string name="screened_with">Screened %1$s with model %2$s</string>

    <string name="share_referral">Share a referral summary</string>
    <string name="share_caption">Sends this result and the framed photo, without location or camera details, through an app you choose.</string>
    <string name="new_photo">Try another photo</string>
    <string name="delete_screening">Delete this screening</string>
    <string name="delete_screening_question">Delete this screening?</string>
    <string name="delete_history">Delete all screenings</string>
    <string name="delete_history_question">Delete all screenings?</string>
    <string name="delete_warning">This cannot be undone. Photos in your gallery, and anything you have shared, are not deleted.</string>

    <string name="referral_subject">Skin lesion screening: referral summary</string>
    <string name="referral_synthetic">SYNTHETIC MODEL, trained on generated pictures. This result says nothing about real skin.</string>
    <string name="referral_class">%1$s: %2$s (%3$s)</string>

    <string name="history_title">History</string>
    <string name="history_privacy">Kept on this phone only, and left out of backups.</string>
    <string name="history_empty_title">No screenings yet</string>
    <string name="history_empty_body">Each result is kept here, on this phone only, until you delete it.</string>

    <string name="model_title">Model</string>
    <string name="model_built_in">Built-in model</string>
    <string name="model_imported">Imported model</string>
    <string name="model_identity">%1$s · %2$s</string>
    <string name="model_checked">Its files are intact, and it passed its self-test on this phone.</string>
    <string name="card_cell">%1$s: %2$s</string>
    <string name="model_unusable">No usable model</string>
    <string name="import_model">Import a model bundle</string>
    <string name="import_caption">Import only .dermscreen files from a source you trust.</string>
    <string name="use_built_in">Go back to the built-in model</string>

    <string name="problem_title">That did not work</string>
    <string name="problem_capture">The camera gave no photo. Try again, or go back and choose a photo.</string>
    <string name="problem_photo_damaged">This photo is damaged or could not be read. Nothing was screened. Take or choose another.</string>
    <string name="problem_photo_format">This kind of file cannot be screened. Choose a JPEG, PNG or WebP photo.</string>
    <string name="problem_photo_too_large">This photo is too large. Take it again at a lower resolution, such as 12 megapixels.</string>
    <string name="problem_bundle_unreadable">The model could not be read. Check that the file is on this phone, and that there is free storage.</string>
    <string name="problem_bundle_damaged">This file is damaged, or is not a model bundle. Get a fresh copy of the .dermscreen file.</string>
    <string name="problem_bundle_unsupported">This bundle is too large, or was made for another kind of phone or another version of the app. Ask for one made for this app.</string>
    <string name="problem_bundle_untrusted">This bundle was not signed by your programme, so it was not used. Ask the programme for its own bundle.</string>
    <string name="problem_self_test">This model gives wrong answers to its own test pictures on this phone, so it was not used. Ask for another bundle.</string>
    <string name="problem_runtime">The model cannot run here. It needs a 64-bit phone, and a bundle made for this version of the app.</string>
    <string name="problem_storage">A file could not be read or saved. Check that the phone has free storage, and try again.</string>
</resources>
